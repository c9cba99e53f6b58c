//! Which resources a command is about.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;

use super::{
    files,
    http::{Client, name},
    output,
};
use crate::model::{
    document::Resource,
    errors::suggestion,
    kind::{Key, Kind},
};

#[derive(Args)]
pub struct Targets {
    /// A kind and names, as in `cluster shop`, `node-pool shop/workers` or `cluster/shop`
    #[arg(value_name = "KIND [NAME]")]
    words: Vec<String>,
    /// The resources in these files or folders; `-` is standard input
    #[arg(short, long = "filename", alias = "file", value_name = "PATH", conflicts_with_all = ["words", "selector"])]
    files: Vec<PathBuf>,
    /// Only those with these labels, as in `env=prod,team in (shop,search)`
    #[arg(short = 'l', long, alias = "labels")]
    selector: Option<String>,
    /// Only those in this cluster
    #[arg(short, long, value_parser = name)]
    cluster: Option<String>,
    /// Only those in this namespace
    #[arg(short, long, value_parser = name)]
    namespace: Option<String>,
}

impl Targets {
    /// Whether it names resources one by one.
    pub fn are_named(&self) -> bool {
        !self.files.is_empty() || self.words.len() > 1 || self.words.iter().any(|word| word.contains('/'))
    }

    /// Whether it picks some resources, as opposed to all of a kind.
    pub fn are_chosen(&self) -> bool {
        self.are_named() || self.selector.as_ref().is_some_and(|selector| !selector.trim().is_empty())
    }

    pub async fn keys(&self, client: &Client) -> Result<Vec<Key>> {
        if !self.are_named() {
            let keys: Vec<Key> =
                self.list(client).await?.iter().map(|resource| resource.stored.key()).collect();
            ensure!(!keys.is_empty(), "no resource matches");
            return Ok(keys);
        }
        if !self.files.is_empty() {
            let mut keys = Vec::new();
            for source in files::read(&self.files)? {
                keys.push(source.key(if source.is_project() { "" } else { client.project().await? })?);
            }
            return Ok(keys);
        }
        ensure!(self.selector.is_none(), "give either names or a selector");
        let mut keys = Vec::new();
        for (kind, path) in self.named()? {
            keys.push(self.key(client, kind, path).await?);
        }
        Ok(keys)
    }

    /// The one resource that it must name.
    pub async fn one(&self, client: &Client) -> Result<Key> {
        ensure!(self.are_named(), "name a resource, as in `cluster shop`");
        <[Key; 1]>::try_from(self.keys(client).await?)
            .map(|[key]| key)
            .map_err(|_| anyhow!("name one resource only"))
    }

    pub async fn resources(&self, client: &Client) -> Result<Vec<Resource>> {
        if !self.are_named() {
            return self.list(client).await;
        }
        let mut resources = Vec::new();
        for key in self.keys(client).await? {
            resources.push(client.get(&key.path()).await?);
        }
        Ok(resources)
    }

    /// For a command that implies its kind: `workers` means `node-pool workers`.
    pub fn of_kind(mut self, implied: Kind) -> Targets {
        let first = self.words.first().and_then(|word| kind(word.split('/').next()?).ok());
        if self.files.is_empty()
            && (first != Some(implied) || (self.words.len() == 1 && !self.words[0].contains('/')))
        {
            self.words.insert(0, implied.slug().into());
        }
        self
    }

    async fn list(&self, client: &Client) -> Result<Vec<Resource>> {
        let kinds: Vec<Kind> = match self.words.first().map(String::as_str) {
            None | Some("all") => Kind::ALL.iter().copied().filter(|kind| kind.is_reconciled()).collect(),
            Some(words) => words.split(',').map(kind).collect::<Result<_>>()?,
        };
        let mut found: Vec<Resource> = Vec::new();
        for kind in kinds {
            found.extend(self.find(client, kind, None).await?);
        }
        Ok(found)
    }

    async fn find(&self, client: &Client, kind: Kind, name_prefix: Option<&str>) -> Result<Vec<Resource>> {
        let cluster = self.cluster.as_deref().filter(|_| kind.in_cluster());
        let query =
            [("labels", self.selector.as_deref()), ("cluster", cluster), ("name_prefix", name_prefix)];
        let mut found = client.resources(kind, &query).await?;
        found.retain(|resource| self.holds(&resource.stored.key()));
        Ok(found)
    }

    fn holds(&self, key: &Key) -> bool {
        self.cluster.as_ref().is_none_or(|cluster| *cluster == key.cluster_key().name)
            && self.namespace.as_ref().is_none_or(|namespace| *namespace == key.namespace)
    }

    fn named(&self) -> Result<Vec<(Kind, &str)>> {
        if !self.words[0].contains('/') {
            let kind = kind(&self.words[0])?;
            return Ok(self.words[1..].iter().map(|path| (kind, path.as_str())).collect());
        }
        let split = self.words.iter().map(|word| word.split_once('/').unwrap_or((word, "")));
        split.map(|(word, path)| Ok((kind(word)?, path))).collect()
    }

    /// `path` is a name, after as many of its parents as the user gave. The others are looked up.
    async fn key(&self, client: &Client, kind: Kind, path: &str) -> Result<Key> {
        let parts = path
            .split('/')
            .map(name)
            .collect::<Result<Vec<_>, _>>()
            .map_err(|rule| anyhow!("`{path}`: a name {rule}"))?;
        let (cluster, namespace, name) = match &parts[..] {
            [name] if kind == Kind::Project => return Ok(Key::project(name)),
            [name] if !kind.in_cluster() => return Ok(Key::new(kind, client.project().await?, name)),
            [name] => (self.cluster.as_ref(), self.namespace.as_ref(), name),
            [cluster, name] if kind.in_cluster() => (Some(cluster), self.namespace.as_ref(), name),
            [cluster, namespace, name] if kind.in_namespace() => (Some(cluster), Some(namespace), name),
            _ => bail!("`{path}` has too many parts for a {}", kind.noun()),
        };
        let key = Key::new(kind, client.project().await?, name);
        match (cluster.cloned(), namespace.cloned()) {
            (Some(cluster), _) if !kind.in_namespace() => return Ok(Key { cluster, ..key }),
            (Some(cluster), Some(namespace)) => return Ok(Key { cluster, namespace, ..key }),
            _ => {}
        }
        let found = self.find(client, kind, Some(name)).await?;
        let is_meant = |key: &Key| key.name == *name && cluster.is_none_or(|cluster| *cluster == key.cluster);
        match &found.iter().map(|resource| resource.stored.key()).filter(is_meant).collect::<Vec<_>>()[..] {
            [only] => Ok(only.clone()),
            [] => bail!("there is no {key}"),
            several => bail!(
                "`{name}` could be any of {}",
                several.iter().map(output::label).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

/// Reads a kind in any of its spellings: `NodePool`, `node-pools`, `pool`, `np`.
pub fn kind(word: &str) -> Result<Kind> {
    let plain = word.to_lowercase().replace(['-', '_'], "");
    let singular = match plain.as_str() {
        "pool" | "pools" | "np" => "nodepool",
        "ns" => "namespace",
        "claim" | "claims" | "pvc" => "volumeclaim",
        "app" | "apps" => "application",
        other => other.strip_suffix('s').unwrap_or(other),
    };
    let found = Kind::ALL.iter().find(|kind| kind.as_str().eq_ignore_ascii_case(singular));
    found.copied().ok_or_else(|| {
        anyhow!(
            "`{word}` is no kind of resource; {}",
            suggestion(word, Kind::ALL.iter().map(|kind| kind.slug()))
        )
    })
}
