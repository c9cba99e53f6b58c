//! What is particular to accounts: their rules, and trying new credentials before they are stored.

use std::collections::BTreeSet;

use serde_json::json;
use url::Url;

use super::{Caller, Code, Error, Result, Service, draft::Draft};
use crate::{
    cloud::{self, Class, Session},
    model::{
        document::Document,
        errors::FieldErrors,
        kind::Kind,
        spec::{self, AccountSpec, Provider},
    },
    store::Record,
};

/// `document` has its secrets.
pub(super) fn check(
    document: &Document,
    before: Option<&Record>,
    caller: &Caller,
    errors: &mut FieldErrors,
) -> Result<()> {
    let spec: AccountSpec = spec::typed(&document.spec);
    // An endpoint decides where this service sends requests, and the credentials with them.
    if spec.endpoint.as_deref() != before.and_then(|before| before.spec_text("endpoint"))
        && caller.project.is_some()
    {
        return Err(
            Code::Forbidden.error("only the instance admin may set, change or remove an account's endpoint")
        );
    }
    if spec.endpoint.as_deref().is_some_and(|endpoint| !is_base_url(endpoint)) {
        errors.spec("endpoint", "must be an http or https URL with no path, user name or query");
    }
    let Some(provider) = spec.provider else { return Ok(()) };
    if before.is_some_and(|before| before.provider != Some(provider)) {
        errors.spec("provider", "cannot change; make another account");
    }
    check_credentials(document, provider, errors);
    let profile = cloud::of(provider).profile();
    for field in ["project_ids", "international", "contract_number"]
        .into_iter()
        .filter(|field| !profile.settings.contains(field))
    {
        if document.spec.get(field).is_some_and(|value| *value != json!({})) {
            errors.spec(field, format!("an account on {provider} does not have this setting; remove it"));
        }
    }
    cloud::of(provider).check_account(&spec, errors);
    Ok(())
}

fn is_base_url(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| {
        let bare = url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none();
        matches!(url.scheme(), "http" | "https") && url.path() == "/" && bare && text.trim() == text
    })
}

fn check_credentials(document: &Document, provider: Provider, errors: &mut FieldErrors) {
    let given = document.spec["credentials"].as_object().cloned().unwrap_or_default();
    for (name, value) in &given {
        let text = value.as_str().unwrap_or_default();
        let allowed = |c: char| {
            if name == "password" || name == "username" { !c.is_control() } else { c.is_ascii_graphic() }
        };
        if text.is_empty() || !text.chars().all(allowed) {
            errors.spec(
                &format!("credentials.{name}"),
                "must not be empty, or have a space or line break in it",
            );
        }
    }
    let ways = cloud::of(provider).profile().credentials;
    let fits = |way: &&[&str]| way.len() == given.len() && way.iter().all(|name| given.contains_key(*name));
    if !ways.iter().any(fits) {
        let ways: Vec<String> = ways.iter().map(|way| format!("{{{}}}", way.join(", "))).collect();
        errors.spec("credentials", format!("{provider} takes {}", ways.join(" or ")));
    }
}

impl Service {
    /// Calls on behalf of a stored or drafted account.
    pub(super) fn session(&self, account: &Record) -> Result<Session> {
        let provider = account.provider.ok_or_else(|| Error::not_found(&account.key()))?;
        Ok(self.clouds.session(provider, &account.document().spec, &account.secrets))
    }

    /// Tries an account's way into its cloud with one read, if that way is new.
    pub(super) async fn try_credentials(&self, draft: &Draft) -> Result<()> {
        let account = &draft.record;
        let way = |record: &Record| {
            ["endpoint", "project_ids", "contract_number"].map(|field| record.document().spec[field].clone())
        };
        if draft
            .before
            .as_ref()
            .is_some_and(|before| before.secrets == account.secrets && way(before) == way(account))
        {
            return Ok(());
        }
        let session = self.session(account)?.on_trial();
        let Some(clusters) = cloud::driver(session.provider, Kind::Cluster) else { return Ok(()) };
        let known = self.store.cluster_ids(account.id()).await?;
        let mut regions: BTreeSet<String> = known.iter().map(|(region, _)| region.clone()).collect();
        if let Some(rule) =
            regions.iter().find_map(|region| session.cloud().check_region(&session.account, region).err())
        {
            return Err(Error::field(
                "/spec/project_ids",
                format!("a cluster of this account would lose its region: {rule}"),
            ));
        }
        if regions.is_empty() {
            regions.insert(session.cloud().home_region(&session.account));
        }
        for region in &regions {
            match clusters.roster(&session.scope(region)).await {
                Ok(listed) if known.is_empty() || known.iter().any(|(_, id)| listed.has(id)) => {
                    return Ok(self.store.trust_key(session.budget_key()).await?);
                }
                Ok(_) => {}
                Err(error)
                    if error.class == Class::Credentials || (error.is_lasting() && !known.is_empty()) =>
                {
                    return Err(Error::field(
                        "/spec/credentials",
                        format!("the cloud rejects them: {error}"),
                    ));
                }
                // With no cluster at stake, an outage, or a key that is limited to other regions, need not stop anyone.
                Err(_) if known.is_empty() => return Ok(()),
                Err(error) => return Err(error.into()),
            }
        }
        let message = "they see none of this account's clusters, so they belong to another cloud account";
        Err(Error::field("/spec/credentials", message))
    }
}
