//! The file as a whole, and the checks that span its services.

use std::collections::BTreeMap;

use super::field::{EXTENSION, Field, Result};
use super::service::{Service, why_not};
use super::values;
use super::volumes::{Mount, Volume};

const MAX_SERVICES: usize = 100;

#[derive(Default)]
pub struct Project {
    /// Each after those that it depends on.
    pub services: Vec<Service>,
    pub volumes: BTreeMap<String, Volume>,
}

impl Project {
    pub fn read(root: &Field, blue_green: bool) -> Self {
        let mut project = Self::default();
        let outcome = root.each_setting(|key, field| project.read_setting(key, field));
        let is_empty = outcome.is_ok() && project.services.is_empty();
        root.record(if is_empty { root.refuse("needs at least one entry in `services`") } else { outcome });
        for mount in project.services.iter().flat_map(|service| &service.mounts) {
            root.record(project.check_mount(mount, blue_green));
        }
        root.record(project.order_services());
        project
    }

    /// The names of the volumes that tie a service to one node.
    pub fn single_node_volumes<'a>(&'a self, service: &'a Service) -> impl Iterator<Item = &'a str> {
        let named = service.mounts.iter().filter_map(Mount::volume_name);
        named.filter(|name| self.volumes[*name].is_single_node())
    }

    /// Whether a service's Pods share such a volume with each other or with another service.
    pub fn shares_a_node(&self, service: &Service) -> bool {
        self.single_node_volumes(service).any(|volume| {
            let mounts_it = |other: &&Service| self.single_node_volumes(other).any(|name| name == volume);
            service.resources.replicas() > 1 || self.services.iter().filter(mounts_it).count() > 1
        })
    }

    fn read_setting(&mut self, key: &str, field: &Field) -> Result {
        match key {
            "services" => field.each_entry(|name, field| {
                if self.services.len() == MAX_SERVICES {
                    return field.refuse(format!("is one too many: the limit is {MAX_SERVICES} services"));
                }
                self.services.push(Service::read(name, field));
                Ok(())
            }),
            "volumes" => field.each_entry(|name, field| self.read_volume(name, field)),
            // `version` is only informative, and the application's name outranks `name`.
            "version" | "name" => field.text().map(drop),
            _ => field.refuse(why_not(key)),
        }
    }

    fn read_volume(&mut self, name: &str, field: &Field) -> Result {
        let mut volume = Volume::read(field);
        if volume.external {
            volume.claim_name.get_or_insert_with(|| name.to_owned());
        }
        let is_findable = volume.claim_name.as_deref().is_none_or(|name| values::dns_name(name).is_ok());
        self.volumes.insert(name.to_owned(), volume);
        if is_findable {
            Ok(())
        } else {
            field.refuse("is external, so it needs the `name` of a volume claim")
        }
    }

    fn check_mount(&self, mount: &Mount, blue_green: bool) -> Result {
        let Some(name) = mount.volume_name() else { return Ok(()) };
        match self.volumes.get(name) {
            None => Err(mount.place.refusal("names a volume that the top-level `volumes` lacks")),
            Some(volume) if blue_green && volume.is_single_node() => Err(mount.place.refusal(format!(
                "would be used by two versions at once under blue_green; move this service to a rolling \
                 application in the same namespace, or give the volume `{EXTENSION}.access_mode: ReadWriteMany`"
            ))),
            Some(_) => Ok(()),
        }
    }

    fn order_services(&mut self) -> Result {
        let mut waiting = std::mem::take(&mut self.services);
        let has = |services: &[Service], name: &str| services.iter().any(|service| service.name == name);
        while let Some(next) = waiting
            .iter()
            .position(|service| service.depends_on.iter().all(|(name, _)| has(&self.services, name)))
        {
            self.services.push(waiting.remove(next));
        }
        let dependencies = waiting.iter().flat_map(|service| &service.depends_on);
        let unmet: Vec<_> = dependencies.filter(|(name, _)| !has(&self.services, name)).collect();
        match (unmet.iter().find(|(name, _)| !has(&waiting, name)), unmet.first()) {
            (Some((_, place)), _) => Err(place.refusal("names a service that does not exist")),
            (None, Some((_, place))) => Err(place.refusal("leads to services that depend on each other")),
            (None, None) => Ok(()),
        }
    }
}
