//! The two operators of CCE, and their regions.

use std::sync::LazyLock;

use crate::sandbox::keys::sha256_hex;
use crate::sandbox::world::World;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Huawei,
    Otc,
}

/// Each region with the id of its project.
type Projects = Vec<(&'static str, String)>;

static HUAWEI_PROJECTS: LazyLock<Projects> = LazyLock::new(|| {
    projects(&["cn-north-4", "cn-east-3", "cn-south-1", "ap-southeast-1", "ap-southeast-3", "eu-west-101"])
});
static OTC_PROJECTS: LazyLock<Projects> = LazyLock::new(|| projects(&["eu-de", "eu-nl", "eu-ch2"]));

fn projects(regions: &[&'static str]) -> Projects {
    regions.iter().map(|region| (*region, sha256_hex(region)[..32].to_owned())).collect()
}

impl Operator {
    pub(super) fn of(world: &World) -> Operator {
        if world.dialect.cloud == "otc" { Operator::Otc } else { Operator::Huawei }
    }

    pub(super) fn is_otc(self) -> bool {
        self == Operator::Otc
    }

    pub(super) fn pick<T>(self, huawei: T, otc: T) -> T {
        if self.is_otc() { otc } else { huawei }
    }

    pub(super) fn projects(self) -> &'static Projects {
        self.pick(&HUAWEI_PROJECTS, &OTC_PROJECTS)
    }
}

/// Huawei's zones read `cn-north-4a`, and OTC's `eu-de-01`.
pub fn first_zone(region: &str) -> String {
    let is_otc = OTC_PROJECTS.iter().any(|(known, _)| *known == region);
    format!("{region}{}", if is_otc { "-01" } else { "a" })
}
