//! Finds the error in a reply, and classes it.

use serde_json::Value;

use crate::{
    cloud::{Class, CloudError},
    model::json,
};

/// What is missing here is something that the spec names, so no list will ever settle it.
const NAMED_BY_SPEC: [&str; 6] = [
    "BandwidthPackageIdNotFound",
    "CvmNotFound",
    "DisasterRecoverGroupNotFound",
    "ImageIdNotFound",
    "LogCollectorClsLogTopicNotExists",
    "VpcRecodrNotFound",
];

/// Words for a service that failed in the middle of the work, even under the family `FailedOperation`.
const MIDWAY: [&str; 7] = [
    "Common",
    "Unexpected",
    "ComponentCli",
    "KubeClient",
    "ClientBuildError",
    "OperationError",
    "MarketRelease",
];

/// The reply's error. Calls about machines succeed even when they fail for a machine.
pub fn within(reply: &Value) -> Option<CloudError> {
    if let Some(code) = json::text(reply, "/Error/Code") {
        let message = json::text(reply, "/Error/Message").unwrap_or_default();
        return Some(CloudError::new(class(code), message).code(code));
    }
    if let Some(id) = json::texts(reply, "/TimeoutInstanceIds").next() {
        return Some(CloudError::new(Class::Unknown, format!("TKE timed out on server {id}")));
    }
    let id = json::texts(reply, "/FailedInstanceIds").next()?;
    let reason = json::texts(reply, "/FailedReasons").next().unwrap_or("it gives no reason");
    Some(CloudError::new(Class::Invalid, format!("TKE failed on server {id}: {reason}")))
}

/// Codes read `Family.Detail`. The detail decides first: many an `InternalError` is the caller's own.
fn class(code: &str) -> Class {
    let (family, detail) = code.split_once('.').unwrap_or((code, ""));
    by_detail(detail).unwrap_or_else(|| by_family(family))
}

fn by_detail(detail: &str) -> Option<Class> {
    let has = |words: &[&str]| words.iter().any(|word| detail.contains(word));
    Some(match detail {
        "ClusterNotFound" | "DbRecordNotFound" | "RecordNotFound" | "TaskNotFound" => Class::NotFound,
        "ClusterState" | "TaskAlreadyRunning" | "TaskLifeStateError" => Class::Busy,
        "UnauthorizedOperation" | "CamNoAuth" | "RBACForbidden" | "NotInWhitelist" => Class::Permission,
        "AccountUserNotAuthenticated" | "NotVerified" | "NoPaymentAccess" => Class::Permission,
        "ResourceExistAlready" | "GroupNameDuplicated" => Class::Exists,
        "Param" | "ClusterUpgradeNodeVersion" | "ZoneUnavailable" | "ProjectInconsistent" => Class::Invalid,
        "Db" | "NodePoolQueryFailed" | "GetClusterFailed" | "KubernetesInternal" => Class::Unknown,
        _ if NAMED_BY_SPEC.contains(&detail) || has(&["Cidr", "NotSupport"]) => Class::Invalid,
        _ if detail.starts_with("Quota") || has(&["InsufficientBalance"]) => Class::Quota,
        _ if has(&MIDWAY) => Class::Unknown,
        _ => return None,
    })
}

fn by_family(family: &str) -> Class {
    match family {
        "ResourceNotFound" => Class::NotFound,
        "RequestLimitExceeded" => Class::Throttled,
        "ResourceInUse" | "ResourceUnavailable" => Class::Busy,
        "AuthFailure" => Class::Credentials,
        "UnauthorizedOperation" => Class::Permission,
        "LimitExceeded" | "ResourceInsufficient" | "ResourcesSoldOut" => Class::Quota,
        "FailedOperation" | "OperationDenied" | "UnsupportedOperation" | "UnsupportedRegion" => {
            Class::Invalid
        }
        "MissingParameter" | "UnknownParameter" | "ActionOffline" => Class::Invalid,
        _ if family.starts_with("Invalid") => Class::Invalid,
        _ => Class::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_detail_outranks_the_family() {
        for (code, expected) in [
            ("InternalError", Class::Unknown),
            ("InternalError.Param", Class::Invalid),
            ("InternalError.CidrConflictWithOtherCluster", Class::Invalid),
            ("InternalError.QuotaMaxClsLimit", Class::Quota),
            ("InvalidParameter.ClusterNotFound", Class::NotFound),
            ("FailedOperation.ClusterState", Class::Busy),
            ("FailedOperation.AsCommon", Class::Unknown),
            ("FailedOperation.CVMUnexpectedError", Class::Unknown),
            ("FailedOperation.ComponentClinetHttp", Class::Unknown),
            ("FailedOperation.KubernetesCreateOperationError", Class::Unknown),
            ("InternalError.ImageIdNotFound", Class::Invalid),
            ("InternalError.InvalidPrivateNetworkCidr", Class::Invalid),
            ("InternalError.NoPaymentAccess", Class::Permission),
            ("ResourceNotFound.DisasterRecoverGroupNotFound", Class::Invalid),
            ("ResourceUnavailable.ZoneUnavailable", Class::Invalid),
            ("AuthFailure.SignatureFailure", Class::Credentials),
            ("AuthFailure.UnauthorizedOperation", Class::Permission),
            ("RequestLimitExceeded.UinLimitExceeded", Class::Throttled),
            ("SomethingNew.Entirely", Class::Unknown),
        ] {
            assert_eq!(class(code), expected, "{code}");
        }
    }

    #[test]
    fn a_successful_reply_can_carry_a_failure() {
        for (reply, expected) in [
            (json!({"SuccInstanceIds": ["ins-1"], "FailedInstanceIds": null}), None),
            (json!({"FailedInstanceIds": ["ins-1"]}), Some(Class::Invalid)),
            (json!({"TimeoutInstanceIds": ["ins-1"]}), Some(Class::Unknown)),
        ] {
            assert_eq!(within(&reply).map(|error| error.class), expected, "{reply}");
        }
    }
}
