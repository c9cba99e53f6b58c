//! What CCE cannot change on a node, and its neighbours can: the server's tags, address and login.

use serde_json::{Value, json};

use super::{
    machine::{KEY_PAIR, PASSWORD},
    node_fields::{ADDRESS_ID, BANDWIDTH},
    protocol::{ADDRESSES, KEY_PAIRS, SERVERS},
};
use crate::{
    cloud::{Call, Memo, Result, Scope, Step, Update, wire},
    model::{json, spec::Provider},
};

pub(super) const TAG: &str = "BatchCreateServerTags";
pub(super) const BIND: &str = "UpdatePublicip";
pub(super) const RESIZE_BANDWIDTH: &str = "UpdateBandwidth";
pub(super) const RESET_PASSWORD: &str = "ResetServerPassword";
pub(super) const SWAP_KEY: &str = "AssociateKeypair";

const KEY_TASK: &str = "key_task";
const KEY_SENT: &str = "key_sent";

pub(super) struct Server<'a> {
    pub scope: &'a Scope<'a>,
    pub id: &'a str,
}

impl Server<'_> {
    /// The server of a broken node may be gone, which must not fail the reading of its siblings.
    async fn read(&self, operation: &'static str, rest: &str) -> Result<Value> {
        let call = Call::get(operation, &path(rest), &[self.id]).service(SERVERS);
        Ok(self.scope.read_if_found(call).await?.unwrap_or_default())
    }

    pub async fn tags(&self) -> Result<Value> {
        self.read("ShowServerTags", "/tags").await
    }

    async fn port(&self) -> Result<Option<String>> {
        let interfaces = self.read("ListServerInterfaces", "/os-interface").await?;
        Ok(json::text(&interfaces, "/interfaceAttachments/0/port_id").map(Into::into))
    }

    /// The elastic IP on its port, or null. CCE's own report of it lags behind a change.
    pub async fn address(&self) -> Result<Value> {
        match self.port().await? {
            Some(port) => find_address(self.scope, "port_id", &port).await,
            None => Ok(Value::Null),
        }
    }

    /// Removals go first, to make room under the limit.
    pub fn change_tags(&self, task: &Update<'_>) -> Call {
        let present = |key: &&str| json!({"key": key, "value": task.object.spec["tags"][key]});
        let removed: Vec<Value> = task.removed_keys("tags").iter().map(present).collect();
        let (operation, body) = match removed.is_empty() {
            true => (TAG, json!({"action": "create", "tags": changed_tags(task)})),
            false => ("BatchDeleteServerTags", json!({"action": "delete", "tags": removed})),
        };
        Call::post(operation, &path("/tags/action"), &[self.id]).service(SERVERS).body(body)
    }

    /// One address must be unbound before another is bound.
    pub async fn change_address(&self, task: &Update<'_>) -> Result<Step> {
        let (id, binding) = match task.object.text(ADDRESS_ID) {
            Some(bound) => (bound, json!({})),
            None => {
                let Some(port) = self.port().await? else {
                    return Ok(Step::failed("the node's server has no network interface"));
                };
                (task.get(ADDRESS_ID).and_then(Value::as_str).unwrap_or_default(), json!({"port_id": port}))
            }
        };
        let call = Call::put(BIND, "/v1/{project}/publicips/{}", &[id]).service(ADDRESSES);
        Ok(Step::Send(call.body(json!({"publicip": binding}))))
    }

    /// Unlike CCE, the server service takes the password itself.
    pub fn reset_password(&self, task: &Update<'_>) -> Call {
        Call::put(RESET_PASSWORD, &path("/os-reset-password"), &[self.id])
            .service(SERVERS)
            .body(json!({"reset-password": {"new_password": task.get(PASSWORD)}}))
            .settles([PASSWORD])
    }

    /// The new key pair counts only once the service's task has succeeded.
    pub async fn swap_key(&self, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
        let key_pair = json!(task.get(KEY_PAIR));
        let running =
            memo.get(KEY_TASK).and_then(Value::as_str).filter(|_| memo.get(KEY_SENT) == Some(&key_pair));
        let Some(task_id) = running else {
            let auth = json!({"type": "keypair", "key": task.get("cce.private_key")});
            let body = json!({"keypair_name": key_pair, "server": {"id": self.id, "auth": auth}});
            memo.remove(KEY_TASK);
            memo.insert(KEY_SENT.into(), key_pair);
            let call = Call::post(SWAP_KEY, "/v3/{project}/keypairs/associate", &[]).service(KEY_PAIRS);
            return Ok(Step::Send(call.body(body).keep(KEY_TASK, "/task_id")));
        };
        let call = Call::get("ListKeypairTask", "/v3/{project}/tasks/{}", &[task_id]).service(KEY_PAIRS);
        Ok(match json::text(&self.scope.read(call).await?, "/task_status").unwrap_or_default() {
            status if status.starts_with("SUCCESS") => Step::Done,
            status if status.starts_with("FAILED") => {
                memo.remove(KEY_TASK);
                Step::failed("the key pair could not be changed; check that cce.private_key opens the node")
            }
            _ => Step::wait("the key pair is being changed"),
        })
    }
}

fn path(rest: &str) -> String {
    format!("/v1/{{project}}/cloudservers/{{}}{rest}")
}

pub(super) fn resize_bandwidth(task: &Update<'_>) -> Step {
    let Some(id) = json::text(&task.object.raw, "/address/bandwidth_id") else {
        return Step::unsupported(
            "the node has no public address; bind one of yours with machine.public_ip.id",
        );
    };
    let call = Call::put(RESIZE_BANDWIDTH, "/v1/{project}/bandwidths/{}", &[id]).service(ADDRESSES);
    Step::Send(call.body(json!({"bandwidth": {"size": task.get(BANDWIDTH)}})))
}

/// The elastic IP whose `member` is `value`, or null.
pub(super) async fn find_address(scope: &Scope<'_>, member: &str, value: &str) -> Result<Value> {
    let mut call = Call::get("ListPublicips", "/v1/{project}/publicips", &[]).service(ADDRESSES);
    if scope.provider() == Provider::Huawei {
        // Otherwise it lists only the default enterprise project.
        call = call.query("enterprise_project_id", "all_granted_eps");
    }
    let addresses = wire::items(scope.read(call.query(member, value)).await?, "/publicips")?;
    Ok(addresses.into_iter().find(|address| address[member] == value).unwrap_or_default())
}

/// The tags of ours that an object lacks or has another value for. The cloud's own may not be sent.
pub(super) fn changed_tags(task: &Update<'_>) -> Vec<Value> {
    let wanted = task.get("tags").and_then(Value::as_object).into_iter().flatten();
    let changed = wanted.filter(|(key, value)| task.object.spec["tags"][key.as_str()] != **value);
    changed.map(|(key, value)| json!({"key": key, "value": value})).collect()
}
