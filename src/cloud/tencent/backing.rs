//! Objects of Auto Scaling and CVM that stand behind TKE's own.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::api::{self, LARGEST_PAGE, Listing};
use crate::{
    cloud::{Index, Result, Scope, Subject, wire},
    model::{
        field::{Field, Read, Table},
        json,
        object::{Object, State},
    },
    plan,
};

pub struct Backing {
    pub noun: &'static str,
    pub service: &'static str,
    pub action: &'static str,
    pub ids_parameter: &'static str,
    pub listing: Listing,
    /// Where TKE's object names it.
    pub named_at: &'static str,
    /// An id that starts otherwise, such as a native node's, would fail its whole batch.
    pub id_prefix: &'static str,
    /// Under which key of TKE's object the table's rows look for it.
    pub key: &'static str,
    /// Adds to the object what those rows cannot read by themselves.
    pub refine: fn(&mut Object),
}

pub const SERVERS: Backing = Backing {
    noun: "server",
    service: "cvm",
    action: "DescribeInstances",
    ids_parameter: "InstanceIds",
    listing: Listing::of("/InstanceSet", "/InstanceId"),
    named_at: "/InstanceId",
    id_prefix: "ins-",
    key: "Server",
    refine: |node| node.name = node.text("cloud_name").unwrap_or(&node.id).to_owned(),
};

impl Backing {
    /// Those that stand behind `owners`, by id.
    pub async fn read(&self, scope: &Scope<'_>, owners: &[&Value]) -> Result<HashMap<String, Value>> {
        let mut found = HashMap::new();
        for batch in self.ids(owners).chunks(LARGEST_PAGE) {
            let call = api::action(self.service, self.action, json!({self.ids_parameter: batch}));
            for item in self.listing.read(scope, call).await? {
                found.insert(json::text(&item, self.listing.id).unwrap_or_default().into(), item);
            }
        }
        Ok(found)
    }

    fn ids<'a>(&self, owners: &[&'a Value]) -> Vec<&'a str> {
        let named = owners.iter().filter_map(|owner| json::text(owner, self.named_at));
        named.filter(|id| id.starts_with(self.id_prefix)).collect()
    }

    /// Completes `subjects` with what a read by their ids finds.
    pub async fn attach(
        &self,
        scope: &Scope<'_>,
        table: &Table,
        subjects: Vec<&mut Subject<'_>>,
    ) -> Result<()> {
        let owners: Vec<&Value> = subjects.iter().map(|subject| &subject.object.raw).collect();
        let mut found = self.read(scope, &owners).await?;
        for Subject { object, .. } in subjects {
            match json::text(&object.raw, self.named_at).and_then(|id| found.remove(id)) {
                Some(item) => self.join(table, object, item),
                // Comparing half an object would show drift that is not there.
                None => object.state = State::Busy(format!("Tencent does not list its {}", self.noun)),
            }
        }
        Ok(())
    }

    /// Completes those of `subjects` that want it, from the region's shared list as far as that will do.
    /// That list is older than this pass, so it may confirm a spec but is never the ground for a write.
    pub async fn attach_wanted(
        &self,
        scope: &Scope<'_>,
        table: &Table,
        subjects: &mut [Subject<'_>],
    ) -> Result<()> {
        let mut needy: Vec<_> = subjects.iter_mut().filter(|it| wants_part(table, it, self.key)).collect();
        if !needy.is_empty()
            && needy.iter().all(|subject| subject.settled.is_some())
            && let Some(index) = scope.read_shared(self.action, self.index(scope)).await
        {
            needy.retain_mut(|subject| !self.attach_if_as_specified(table, &index, subject));
        }
        self.attach(scope, table, needy).await
    }

    fn join(&self, table: &Table, object: &mut Object, item: Value) {
        wire::attach(table, object, self.key, item);
        (self.refine)(object);
    }

    /// The region's objects, as many as can be had: whatever is missing is read by id.
    async fn index(&self, scope: &Scope<'_>) -> Index {
        let (call, mut index) = (api::action(self.service, self.action, json!({})), Index::new());
        while let Ok((items, total)) = self.listing.page(scope, &call, index.len()).await {
            let before = index.len();
            let entry =
                |item| Some((json::text(item, self.listing.id)?.into(), Value::to_string(item).into()));
            index.extend(items.iter().filter_map(entry));
            if index.len() == before || Some(index.len() as u64) >= total {
                break;
            }
        }
        index
    }

    fn attach_if_as_specified(&self, table: &Table, index: &Index, subject: &mut Subject<'_>) -> bool {
        let listed = json::text(&subject.object.raw, self.named_at).and_then(|id| index.get(id));
        let Some(item) = listed.and_then(|text| serde_json::from_str(text).ok()) else { return false };
        let mut object = subject.object.clone();
        self.join(table, &mut object, item);
        let is_met = |row: &Field| {
            let observed = object.get(&row.path).unwrap_or(&Value::Null);
            json::get(subject.spec, &row.path).is_none_or(|wanted| plan::matches(row, wanted, observed))
        };
        let agrees = rows_of_part(table, self.key).all(is_met);
        if agrees {
            *subject.object = object;
        }
        agrees
    }
}

/// Whether a field that will be compared is read from what gets attached under `key`.
pub fn wants_part(table: &Table, subject: &Subject<'_>, key: &str) -> bool {
    rows_of_part(table, key).any(|row| subject.wants(&row.path))
}

fn rows_of_part<'t>(table: &'t Table, key: &str) -> impl Iterator<Item = &'t Field> {
    let is_in_part = move |read: &Read| matches!(read, Read::At(at) if at.split('/').nth(1) == Some(key));
    table.iter().filter(move |row| row.is_planned() && is_in_part(&row.read))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cvm_is_not_asked_about_native_nodes() {
        let nodes = ["ins-1cghhuuu", "np-1ade4uid-0a2dc"].map(|id| json!({"InstanceId": id}));
        assert_eq!(SERVERS.ids(&nodes.each_ref()), ["ins-1cghhuuu"]);
    }
}
