//! One account of one cloud: its objects, and the operations that are under way.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;

use super::Options;
use super::access::{Access, Authority};
use super::emulator::Dialect;
use super::faults::Effect;
use super::objects::{Addon, Cluster, Node, Pool};

type Ending = Box<dyn FnOnce(&mut World) + Send>;

pub struct World {
    pub dialect: &'static Dialect,
    /// Whether quotas apply.
    pub limits: bool,
    pub clusters: BTreeMap<String, Cluster>,
    /// What outlived its cluster or pool and is still billed: each id with its type.
    pub leftovers: BTreeMap<String, &'static str>,
    /// Whatever else a cloud keeps by id, such as tasks, orders and client tokens.
    pub records: HashMap<String, Value>,
    /// The cluster that each pool, node and add-on was added to.
    parents: HashMap<String, String>,
    installs: HashMap<String, u32>,
    addresses: u32,
    authority: Arc<Authority>,
    pub(super) delay: Duration,
    /// While an operation ends, this is when it was due, so that the next step follows on from there.
    clock: Instant,
    under_way: VecDeque<(Instant, Ending)>,
    /// Operations that wait for the faults to be cleared.
    stalled: Vec<Ending>,
    /// The fault that bends the request in hand.
    pub(super) effect: Option<Effect>,
}

/// A part of a list, and the length that the cloud claims for the whole.
pub struct Page<T> {
    pub items: Vec<T>,
    pub total: usize,
}

/// Time.
impl World {
    pub(super) fn new(dialect: &'static Dialect, options: &Options, authority: Arc<Authority>) -> World {
        World {
            dialect,
            limits: options.limits,
            clusters: BTreeMap::new(),
            leftovers: BTreeMap::new(),
            records: HashMap::new(),
            parents: HashMap::new(),
            installs: HashMap::new(),
            addresses: 0,
            authority,
            delay: options.delay,
            clock: Instant::now(),
            under_way: VecDeque::new(),
            stalled: Vec::new(),
            effect: None,
        }
    }

    /// Starts an operation. `ending` runs once the delay has passed, and may start another.
    /// It gives up with `?` if its object has vanished meanwhile.
    pub fn later(&mut self, ending: impl FnOnce(&mut World) -> Option<()> + Send + 'static) {
        let ending: Ending = Box::new(|world| {
            ending(world);
        });
        if self.effect == Some(Effect::Stall) {
            self.stalled.push(ending);
        } else {
            self.under_way.push_back((self.clock + self.delay, ending));
        }
    }

    /// Ends the operations that are due. All take equally long, so the queue is always in order.
    pub(super) fn catch_up(&mut self) {
        let now = Instant::now();
        while let Some((due, ending)) = self.under_way.pop_front_if(|(due, _)| *due <= now) {
            self.clock = due;
            ending(self);
        }
        self.clock = now;
    }

    /// Runs `change`, and ends every operation that it starts without waiting.
    pub fn at_once<T>(&mut self, change: impl FnOnce(&mut World) -> T) -> T {
        let others = std::mem::take(&mut self.under_way);
        let result = change(self);
        while let Some((_, ending)) = self.under_way.pop_front() {
            ending(self);
        }
        self.under_way = others;
        result
    }

    pub(super) fn when_faults_clear(&mut self, ending: impl FnOnce(&mut World) + Send + 'static) {
        self.stalled.push(Box::new(ending));
    }

    pub(super) fn release_stalled(&mut self) {
        for ending in std::mem::take(&mut self.stalled) {
            ending(self);
        }
    }

    /// A copy on which a write can be answered without taking effect.
    pub(super) fn scratch_copy(&self) -> World {
        World {
            clusters: self.clusters.clone(),
            leftovers: self.leftovers.clone(),
            records: self.records.clone(),
            parents: self.parents.clone(),
            installs: self.installs.clone(),
            authority: self.authority.clone(),
            under_way: VecDeque::new(),
            stalled: Vec::new(),
            ..*self
        }
    }
}

/// Looking things up.
impl World {
    /// The cluster that holds a pool, node or add-on, or anything given to [`World::index`].
    pub fn cluster_of(&self, id: &str) -> Option<&Cluster> {
        self.clusters.get(self.parents.get(id)?)
    }

    pub fn cluster_of_mut(&mut self, id: &str) -> Option<&mut Cluster> {
        self.clusters.get_mut(self.parents.get(id)?)
    }

    pub fn pool(&self, id: &str) -> Option<&Pool> {
        self.cluster_of(id)?.pools.get(id)
    }

    pub fn pool_mut(&mut self, id: &str) -> Option<&mut Pool> {
        self.cluster_of_mut(id)?.pools.get_mut(id)
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.cluster_of(id)?.nodes.get(id)
    }

    pub fn node_mut(&mut self, id: &str) -> Option<&mut Node> {
        self.cluster_of_mut(id)?.nodes.get_mut(id)
    }

    /// The node that runs on a server.
    pub fn server_mut(&mut self, server_id: &str) -> Option<&mut Node> {
        self.cluster_of_mut(server_id)?.nodes.values_mut().find(|node| node.server_id == server_id)
    }

    pub fn addon_mut(&mut self, id: &str) -> Option<&mut Addon> {
        self.cluster_of_mut(id)?.addons.get_mut(id)
    }

    /// Every list that a cloud answers goes through here or [`World::list`], so that faults can bend it.
    pub fn page<T>(&self, all: impl IntoIterator<Item = T>, offset: usize, limit: usize) -> Page<T> {
        let mut all: Vec<T> = all.into_iter().collect();
        if self.effect == Some(Effect::Hide) {
            all.clear();
        }
        let total = all.len();
        if self.effect == Some(Effect::Partial) {
            all.pop();
        }
        Page { items: all.into_iter().skip(offset).take(limit).collect(), total }
    }

    /// A list that has no paging.
    pub fn list<T>(&self, all: impl IntoIterator<Item = T>) -> Page<T> {
        self.page(all, 0, usize::MAX)
    }

    /// What goes into a cluster's kubeconfig.
    pub fn access(&self, cluster: &Cluster) -> Access {
        self.authority.access(&cluster.id)
    }
}

/// Adding and removing. An object that is added gets its creation time here.
impl World {
    /// Lets [`World::cluster_of`] find a cluster by one more id, such as a scaling group's.
    pub fn index(&mut self, id: &str, cluster_id: &str) -> Option<&mut Cluster> {
        self.parents.insert(id.to_owned(), cluster_id.to_owned());
        self.clusters.get_mut(cluster_id)
    }

    pub fn add_cluster(&mut self, cluster: Cluster) {
        self.clusters.insert(cluster.id.clone(), Cluster { created: Timestamp::now(), ..cluster });
    }

    /// The pool has no nodes until [`World::scale`].
    pub fn add_pool(&mut self, cluster_id: &str, pool: Pool) {
        if let Some(cluster) = self.index(&pool.id, cluster_id) {
            cluster.pools.insert(pool.id.clone(), Pool { created: Timestamp::now(), ..pool });
        }
    }

    pub fn add_addon(&mut self, cluster_id: &str, addon: Addon) {
        if let Some(cluster) = self.index(&addon.id, cluster_id) {
            cluster.addons.insert(addon.id.clone(), Addon { created: Timestamp::now(), ..addon });
        }
    }

    /// Installs the node's server and joins it. It is ready after the delay.
    pub fn add_node(&mut self, cluster_id: &str, mut node: Node) {
        let id = node.id.clone();
        node.created = Timestamp::now();
        self.leftovers.remove(&node.server_id);
        self.index(&node.server_id, cluster_id);
        if let Some(cluster) = self.index(&id, cluster_id) {
            cluster.nodes.insert(id.clone(), node);
            self.reinstall(&id);
        }
    }

    /// Installs a node's operating system afresh. It is ready again after the delay.
    pub fn reinstall(&mut self, node_id: &str) -> Option<()> {
        let Dialect { node_joining, node_ready, .. } = *self.dialect;
        let server_id = self.node(node_id)?.server_id.clone();
        let installs = *self.installs.entry(server_id).and_modify(|count| *count += 1).or_insert(1);
        let node = self.node_mut(node_id)?;
        (node.installs, node.state, node.ready) = (installs, node_joining, false);

        let node_id = node_id.to_owned();
        self.later(move |world| {
            let node = world.node_mut(&node_id).filter(|node| node.state == node_joining)?;
            (node.state, node.ready) = (node_ready, true);
            Some(())
        });
        Some(())
    }

    /// Takes a node out of service. It is gone after the delay.
    pub fn retire_node(&mut self, node_id: &str) -> Option<()> {
        let leaving = self.dialect.node_leaving;
        let node = self.node_mut(node_id)?;
        (node.state, node.ready) = (leaving, false);
        let node_id = node_id.to_owned();
        self.later(move |world| world.remove(&node_id));
        Some(())
    }

    /// Removes a cluster, pool, node or add-on at once, with all that is in it.
    pub fn remove(&mut self, id: &str) -> Option<()> {
        if self.clusters.remove(id).is_some() {
            return Some(());
        }
        let cluster = self.cluster_of_mut(id)?;
        let mut gone = vec![id.to_owned()];
        if cluster.pools.remove(id).is_some() {
            gone.extend(cluster.nodes.extract_if(.., |_, node| node.is_in(id)).map(|(id, _)| id));
        } else if cluster.nodes.remove(id).is_none() {
            cluster.addons.remove(id)?;
        }
        for id in gone {
            self.parents.remove(&id);
        }
        Some(())
    }

    /// Adds or retires nodes until a pool has as many as its `size` says.
    pub fn scale(&mut self, pool_id: &str) -> Option<()> {
        let size = self.pool(pool_id)?.size as usize;
        let members = self.cluster_of(pool_id)?.nodes_of(pool_id);
        let counted = members.filter(|node| !node.attached && node.state != self.dialect.node_leaving);
        let ids: Vec<String> = counted.map(|node| node.id.clone()).collect();
        for surplus in ids.iter().skip(size) {
            self.retire_node(surplus);
        }
        for _ in ids.len()..size {
            self.add_pool_node(pool_id);
        }
        Some(())
    }

    /// Adds one node from a pool's template, whatever the pool's size.
    pub fn add_pool_node(&mut self, pool_id: &str) -> Option<()> {
        let private_ip = self.next_private_ip();
        let cluster = self.cluster_of(pool_id)?;
        let pool = cluster.pools.get(pool_id)?;
        let mut node = Node {
            pool_id: Some(pool.id.clone()),
            version: if pool.version.is_empty() { &cluster.version } else { &pool.version }.clone(),
            private_ip,
            labels: pool.labels.clone(),
            taints: pool.taints.clone(),
            tags: pool.tags.clone(),
            ..Node::default()
        };
        (self.dialect.name_node)(cluster, pool, &mut node);
        self.add_node(&cluster.id.clone(), node);
        Some(())
    }

    /// An address that no other node of the account has.
    pub fn next_private_ip(&mut self) -> String {
        self.addresses += 1;
        Ipv4Addr::from_bits(Ipv4Addr::new(10, 0, 0, 10).to_bits() + self.addresses).to_string()
    }
}
