//! Named volumes, and what services mount.

use std::collections::BTreeMap;

use super::field::{EXTENSION, Field, Place, Result};
use super::service::read_annotations;
use super::values::{self, Parsed};

/// The smallest disk that all five clouds sell.
const DEFAULT_SIZE_GIB: u32 = 20;
const HOST_PATH: &str = "mounts a path of the host; use a named volume, or put the files in the image";
const ANONYMOUS: &str = "has no name, so its data would end with each Pod; name it, or if that is meant, \
                         use the long form with `x-fleetwright: {scratch: true}`";

/// An entry of the top-level `volumes`.
pub struct Volume {
    pub claim_name: Option<String>,
    pub external: bool,
    pub size_gib: u32,
    pub storage_class: Option<String>,
    pub access_mode: &'static str,
    pub annotations: BTreeMap<String, String>,
}

impl Volume {
    pub fn read(field: &Field) -> Self {
        let mut volume = Self {
            claim_name: None,
            external: false,
            size_gib: DEFAULT_SIZE_GIB,
            storage_class: None,
            access_mode: "ReadWriteOnce",
            annotations: BTreeMap::new(),
        };
        field.record(field.each_setting(|key, field| volume.read_setting(key, field)));
        volume
    }

    /// Whether only one node at a time can attach it.
    pub fn is_single_node(&self) -> bool {
        self.access_mode == "ReadWriteOnce"
    }

    fn read_setting(&mut self, key: &str, field: &Field) -> Result {
        match key {
            "name" => self.claim_name = Some(field.parse(values::dns_name)?),
            "external" => self.external = field.parse(values::boolean)?,
            "labels" => read_annotations(field, &mut self.annotations)?,
            "driver" => _ = field.one_of(&["local"])?,
            "driver_opts" => field.refuse(format!("is not supported; set `{EXTENSION}.storage_class`"))?,
            EXTENSION => field.each_entry(|key, field| self.read_extension(key, field))?,
            _ => field.unsupported()?,
        }
        Ok(())
    }

    fn read_extension(&mut self, key: &str, field: &Field) -> Result {
        match key {
            "size_gib" => match field.parse(values::count)? {
                0 => field.refuse("must be at least 1")?,
                size => self.size_gib = size,
            },
            "storage_class" => self.storage_class = Some(field.parse(values::dns_name)?),
            "access_mode" => {
                self.access_mode = field.one_of(&["ReadWriteOnce", "ReadWriteMany", "ReadOnlyMany"])?;
            }
            _ => field.refuse("is unknown; there are `size_gib`, `storage_class` and `access_mode`")?,
        }
        Ok(())
    }
}

pub struct Mount {
    pub place: Place,
    pub source: Source,
    pub target: String,
    pub read_only: bool,
    pub sub_path: Option<String>,
}

pub enum Source {
    Named(String),
    /// An anonymous volume, which lives as long as its Pod.
    Scratch,
    Memory {
        bytes: Option<u64>,
    },
}

impl Mount {
    /// An item of a service's `volumes`.
    pub fn read(field: &Field) -> Result<Self> {
        let mut mount = Self::new(field, Source::Scratch, String::new());
        if field.is_map() {
            mount.read_long_form(field)?;
        } else {
            field.parse(|text| mount.read_short_form(text))?;
        }
        Ok(mount)
    }

    /// An item of a service's `tmpfs`: `PATH[:size=SIZE]`.
    pub fn read_tmpfs(field: &Field) -> Result<Self> {
        field.parse(|text| {
            let (path, options) =
                text.split_once(':').map_or((text, None), |(path, rest)| (path, Some(rest)));
            let size =
                options.map(|option| option.strip_prefix("size=").ok_or("takes only the option `size`"));
            let bytes = size.transpose()?.map(values::bytes).transpose()?;
            Ok(Self::new(field, Source::Memory { bytes }, values::absolute_path(path)?))
        })
    }

    pub fn new(field: &Field, source: Source, target: String) -> Self {
        Self { place: field.place(), source, target, read_only: false, sub_path: None }
    }

    pub fn volume_name(&self) -> Option<&str> {
        match &self.source {
            Source::Named(name) => Some(name),
            _ => None,
        }
    }

    /// `VOLUME:PATH[:OPTIONS]`
    fn read_short_form(&mut self, text: &str) -> Parsed<()> {
        let (source, rest) = text.split_once(':').ok_or(ANONYMOUS)?;
        self.source = named(source)?;
        let (target, options) = rest.split_once(':').unwrap_or((rest, "rw"));
        self.target = values::absolute_path(target)?;
        for option in options.split(',') {
            match option {
                "ro" | "rw" => self.read_only = option == "ro",
                "nocopy" => {}
                _ => return Err("takes only the options `ro`, `rw` and `nocopy`"),
            }
        }
        Ok(())
    }

    fn read_long_form(&mut self, field: &Field) -> Result {
        let (mut kind, mut source, mut bytes, mut is_scratch) = (None, None, None, false);
        field.each_setting(|key, field| {
            match key {
                "type" => kind = Some(field.text()?),
                "source" => source = Some(field.text()?),
                "target" => self.target = field.parse(values::absolute_path)?,
                "read_only" => self.read_only = field.parse(values::boolean)?,
                "volume" => field.each_setting(|key, field| self.read_volume_option(key, field))?,
                "tmpfs" => field.each_setting(|key, field| match key {
                    "size" => field.parse(values::bytes).map(|size| bytes = Some(size)),
                    _ => field.unsupported(),
                })?,
                EXTENSION => field.each_entry(|key, field| match key {
                    "scratch" => field.parse(values::boolean).map(|scratch| is_scratch = scratch),
                    _ => field.refuse("is unknown; there is only `scratch`"),
                })?,
                _ => field.unsupported()?,
            }
            Ok(())
        })?;
        self.source = match (kind.as_deref(), source, bytes) {
            (_, Some(_), _) if is_scratch => {
                return field.refuse("has a `source`, so it is no scratch space");
            }
            (Some("volume"), Some(name), None) => named(&name).or_else(|reason| field.refuse(reason))?,
            (Some("volume"), None, None) if is_scratch => Source::Scratch,
            (Some("volume"), None, None) => return field.refuse(ANONYMOUS),
            (Some("tmpfs"), None, bytes) => Source::Memory { bytes },
            (Some("bind"), ..) => return field.refuse(HOST_PATH),
            _ => return field.refuse("needs `type: volume`, or `type: tmpfs` and no `source`"),
        };
        if field.has("target") { Ok(()) } else { field.refuse("needs a `target`") }
    }

    fn read_volume_option(&mut self, key: &str, field: &Field) -> Result {
        match key {
            "subpath" => field.parse(sub_path).map(|path| self.sub_path = Some(path)),
            "nocopy" if field.parse(values::boolean)? => Ok(()),
            "nocopy" => field.refuse("can only be true: Kubernetes never fills a volume from the image"),
            _ => field.unsupported(),
        }
    }
}

fn named(source: &str) -> Parsed<Source> {
    let is_path = source.is_empty() || source.starts_with(['.', '~']) || source.contains(['/', '\\']);
    if is_path { Err(HOST_PATH) } else { Ok(Source::Named(source.to_owned())) }
}

fn sub_path(text: &str) -> Parsed<String> {
    let escapes = text.starts_with('/') || text.split('/').any(|part| part == "..");
    if escapes { Err("must be a relative path inside the volume") } else { Ok(text.to_owned()) }
}
