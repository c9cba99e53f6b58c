//! Injected faults, and the requests that they strike.

use serde::{Deserialize, Serialize};

use super::emulator::{Action, Kind, Refusal};
use super::http::Request;
use super::journal::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    ServerError,
    LoseReply,
    Garble,
    Hang,
    HangAfter,
    Late,
    Throttle,
    Busy,
    NotFound,
    Invalid,
    Quota,
    Deny,
    Echo,
    Redirect,
    Hide,
    Partial,
    Ignore,
    Stall,
}

impl Effect {
    /// Whether the cloud carries the request out now, whatever it then answers.
    pub fn lets_through(self) -> bool {
        use Effect::*;
        matches!(self, LoseReply | Garble | HangAfter | Hide | Partial | Stall)
    }

    /// The error that the caller gets.
    pub fn refusal(self) -> Option<Refusal> {
        use Effect::*;
        match self {
            ServerError | LoseReply | Late | Hang => Some(Refusal::ServerError),
            Throttle => Some(Refusal::Throttled),
            Busy => Some(Refusal::Busy),
            NotFound => Some(Refusal::NotFound),
            Invalid | Echo => Some(Refusal::Invalid),
            Quota => Some(Refusal::Quota),
            Deny => Some(Refusal::Denied),
            Garble | HangAfter | Redirect | Hide | Partial | Ignore | Stall => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    pub effect: Effect,
    #[serde(default)]
    on: Selector,
    /// How many matching requests pass before the first is struck.
    #[serde(default)]
    skip: u64,
    times: Option<u64>,
    /// Replaces the cloud's own words in the error.
    message: Option<String>,
    #[serde(skip_deserializing)]
    hits: u64,
    #[serde(skip)]
    seen: u64,
}

impl Fault {
    /// The message of the error that it causes, given the cloud's usual one.
    pub fn wording(&self, usual: String, request: &Request) -> String {
        let message = self.message.clone().unwrap_or(usual);
        if self.effect != Effect::Echo {
            return message;
        }
        let Request { method, target, headers, body, .. } = request;
        format!("{message} The request was: {method} {target} {} {body}", serde_json::json!(headers))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Selector {
    action: Option<Action>,
    kind: Option<Kind>,
    operation: Option<String>,
    write: Option<bool>,
    contains: Option<String>,
}

impl Selector {
    fn matches(&self, call: &Call, request: &Request) -> bool {
        let mentions = |text: &String| request.target.contains(text) || request.body.contains(text);
        self.action.is_none_or(|action| action == call.action)
            && self.kind.is_none_or(|kind| kind == call.kind)
            && self.operation.as_ref().is_none_or(|operation| operation == call.operation)
            && self.write.is_none_or(|write| write == call.action.is_write())
            && self.contains.as_ref().is_none_or(mentions)
    }
}

/// The oldest fault that strikes this request.
pub fn strike(faults: &mut [Fault], call: &Call, request: &Request) -> Option<Fault> {
    for fault in faults {
        if fault.times == Some(fault.hits) || !fault.on.matches(call, request) {
            continue;
        }
        fault.seen += 1;
        if fault.seen > fault.skip {
            fault.hits += 1;
            return Some(fault.clone());
        }
    }
    None
}
