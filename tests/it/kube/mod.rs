//! What lives inside a cluster. With `FLEETWRIGHT_TEST_KUBECONFIG`, a real API server takes the sandbox's place.

/// Makes a test of an `async fn(Bed)` for each of these clouds.
macro_rules! in_clusters {
    (all $scenario:ident) => { in_clusters!([alibaba, tencent, huawei, otc, ionos] $scenario); };
    ([$($provider:ident),*] $scenario:ident) => {
        mod $scenario {
            $(#[tokio::test]
            async fn $provider() {
                super::$scenario(crate::kube::Bed::new(stringify!($provider)).await).await;
            })*
        }
    };
}

mod applications;
mod bed;
mod controllers;
mod storage;

pub use bed::{Bed, Kube, NAMESPACE, NODES, PODS, name};
