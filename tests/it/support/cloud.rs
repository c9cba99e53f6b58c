//! One emulated cloud, through the sandbox's control API. Tests judge by this, not by our status.

use serde_json::{Value, json};

use super::{Reply, api::HTTP, eventually, items};

#[derive(Clone)]
pub struct Cloud {
    pub url: String,
}

impl Cloud {
    pub async fn get(&self, path: &str) -> Value {
        Reply::to(HTTP.get(format!("{}/{path}", self.url))).await.expect(200)
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        Reply::to(HTTP.post(format!("{}/{path}", self.url)).json(&body)).await.expect(201)
    }

    pub async fn clusters(&self) -> Vec<Value> {
        items(&self.get("state").await["clusters"]).to_vec()
    }

    /// The one cluster that there must be.
    pub async fn cluster(&self) -> Value {
        only(self.clusters().await, "cluster")
    }

    /// The one pool that there must be.
    pub async fn pool(&self) -> Value {
        only(items(&self.cluster().await["pools"]).to_vec(), "pool")
    }

    pub async fn assert_empty(&self) {
        assert_eq!(self.get("state").await, json!({"clusters": [], "leftovers": []}));
    }

    pub async fn writes(&self) -> u64 {
        self.get("calls").await["writes"].as_u64().unwrap()
    }

    /// The requests received so far.
    pub async fn requests(&self) -> Vec<Value> {
        items(&self.get("requests").await["items"]).to_vec()
    }

    /// How many requests to do `action` to a `kind` it has received.
    pub async fn count(&self, action: &str, kind: &str) -> usize {
        self.requests()
            .await
            .iter()
            .filter(|request| request["action"] == action && request["kind"] == kind)
            .count()
    }

    pub async fn fault(&self, fault: Value) {
        self.post("faults", fault).await;
    }

    /// Waits until the latest fault has struck this often.
    pub async fn struck(&self, times: u64) {
        eventually("a fault to strike", async || {
            let faults = self.get("faults").await;
            let hits = items(&faults["items"]).last().and_then(|fault| fault["hits"].as_u64());
            if hits >= Some(times) { Ok(()) } else { Err(faults.to_string()) }
        })
        .await;
    }

    pub async fn heal(&self) {
        Reply::to(HTTP.delete(format!("{}/faults", self.url))).await.expect(204);
    }

    /// Changes an object behind the service's back.
    pub async fn tamper(&self, object: &Value, change: Value) {
        Reply::to(HTTP.patch(self.object_url(object)).json(&change)).await.expect(204);
    }

    pub async fn vanish(&self, object: &Value) {
        Reply::to(HTTP.delete(self.object_url(object))).await.expect(204);
    }

    fn object_url(&self, object: &Value) -> String {
        format!("{}/objects/{}", self.url, object["id"].as_str().unwrap())
    }
}

#[track_caller]
fn only(mut objects: Vec<Value>, what: &str) -> Value {
    assert_eq!(objects.len(), 1, "there must be exactly one {what}: {objects:#?}");
    objects.remove(0)
}
