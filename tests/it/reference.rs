//! The files that are generated from the code. `UPDATE=1 scripts/test reference` writes them anew.

use std::fmt::Write;

use fleetwright::{
    api, cloud,
    model::{
        field::Role,
        kind::Kind,
        lookup::{FieldInfo, ProviderInfo},
        schema::referenced,
        spec::Provider,
    },
    service,
};
use serde_json::Value;

use crate::support::{file, repository};

/// Each table of Terraform arguments, and the clouds that it is about.
const TERRAFORM_TABLES: [(&str, &str, &[Provider]); 4] = [
    ("alibaba", "Alibaba Cloud", &[Provider::Alibaba]),
    ("tencent", "Tencent Cloud", &[Provider::Tencent]),
    ("cce", "Huawei Cloud and Open Telekom Cloud", &[Provider::Huawei, Provider::Otc]),
    ("ionos", "IONOS", &[Provider::Ionos]),
];

const EXCLUSIONS: [(&str, &str); 4] = [
    ("gone", "Gone from the cloud's API"),
    ("deprecated", "Deprecated"),
    ("internal", "Internal"),
    ("terraform", "Only for Terraform"),
];

fn assert_current(path: &str, wanted: &str) {
    let path = repository().join(path);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, wanted).unwrap();
    }
    let current = std::fs::read_to_string(&path).is_ok_and(|text| text == wanted);
    assert!(current, "{} is stale; run `UPDATE=1 scripts/test reference`", path.display());
}

#[test]
fn the_openapi_document_is_current() {
    assert_current("openapi/fleetwright.json", &api::openapi());
}

#[test]
fn each_clouds_field_reference_is_current() {
    let schemas = schemas();
    for provider in service::providers() {
        assert_current(&format!("docs/fields/{}.md", provider.name), &field_reference(&provider, &schemas));
    }
}

#[test]
fn every_terraform_argument_names_a_field_or_a_reason_and_the_guide_is_current() {
    let (schemas, mut unknown) = (schemas(), Vec::new());
    let mut guide = file("docs/terraform/introduction.md");
    for (name, title, providers) in TERRAFORM_TABLES {
        write!(guide, "\n## {title}\n").unwrap();
        let table = file(&format!("docs/terraform/{name}.tsv"));
        let mut last_resource = "";
        for line in table.lines().skip(1) {
            let [resource, argument, target, note] =
                line.split('\t').chain([""]).take(4).collect::<Vec<_>>()[..]
            else {
                panic!("{line}")
            };
            let cell = match EXCLUSIONS.iter().find(|(word, _)| *word == target) {
                Some((_, words)) if !note.is_empty() => format!("*{words}*"),
                None if exists(target, providers, &schemas) => format!("`{target}`"),
                _ => {
                    unknown.push(format!("{name}: {line}"));
                    continue;
                }
            };
            if std::mem::replace(&mut last_resource, resource) != resource {
                write!(guide, "\n### {resource}\n\n| Argument | In Fleetwright | Note |\n|---|---|---|\n")
                    .unwrap();
            }
            writeln!(guide, "| `{argument}` | {cell} | {} |", cell_text(note)).unwrap();
        }
    }
    assert!(unknown.is_empty(), "these name no field, or give no reason: {unknown:#?}");
    assert_current("docs/terraform.md", &guide);
}

fn schemas() -> Value {
    serde_json::from_str::<Value>(&api::openapi()).unwrap()["components"]["schemas"].take()
}

/// The schema at a dotted path that starts with a component's name. Lists are looked through.
fn schema_at<'s>(path: &str, schemas: &'s Value) -> Option<&'s Value> {
    fn resolved<'s>(schema: &'s Value, schemas: &'s Value) -> &'s Value {
        let inner = referenced(schema).map(|name| &schemas[name]).or(schema.get("items"));
        inner.map_or(schema, |inner| resolved(inner, schemas))
    }
    let mut names = path.split('.');
    let component = schemas.get(names.next()?)?;
    names.try_fold(component, |schema, name| {
        let schema = resolved(schema, schemas);
        schema["properties"].get(name).or(schema.get("additionalProperties"))
    })
}

/// Whether the schema has `target` and, if it is a setting or an output, one of the clouds supports it.
fn exists(target: &str, providers: &[Provider], schemas: &Value) -> bool {
    let (component, path) = target.split_once('.').unwrap_or((target, ""));
    let kind = component.parse::<Kind>().ok().filter(|kind| kind.is_reconciled() && !kind.in_kubernetes());
    let tables = || {
        providers
            .iter()
            .filter_map(|&provider| cloud::driver(provider, kind?))
            .flat_map(|driver| driver.table())
    };
    let related =
        |a: &str, b: &str| a == b || a.starts_with(&format!("{b}.")) || b.starts_with(&format!("{a}."));
    let supported = match (kind, path.strip_prefix("spec."), path.strip_prefix("status.observed.")) {
        (Some(_), Some(path), _) => tables().any(|row| row.role == Role::Input && related(&row.path, path)),
        (Some(_), _, Some(path)) if path.starts_with("outputs.") => {
            tables().any(|row| row.role == Role::Observed && row.path == path)
        }
        _ => true,
    };
    supported && schema_at(target, schemas).is_some()
}

fn field_reference(provider: &ProviderInfo, schemas: &Value) -> String {
    let mut page = format!(
        "# {}: fields\n\nGenerated from the field tables. A field that is not here is refused on `{}`. \
         [Concepts](../concepts.md#how-fields-change) explains the ways to change.\n",
        provider.title, provider.name
    );
    for kind in &provider.kinds {
        write!(
            page,
            "\n## {}\n\n| Field | Changes | Read back | Values | Meaning |\n|---|---|---|---|---|\n",
            kind.kind
        )
        .unwrap();
        for field in &kind.fields {
            let schema = schema_at(&format!("{}.spec.{}", kind.kind, field.path), schemas).unwrap();
            let own = schema
                .get("description")
                .or_else(|| schemas[referenced(schema)?].get("description"))
                .and_then(Value::as_str);
            let meaning = [own, field.note.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(" ");
            let (change, read_back) =
                (field.change.replace('_', " "), if field.readable { "yes" } else { "no" });
            writeln!(
                page,
                "| `{}` | {change} | {read_back} | {} | {} |",
                field.path,
                values(field),
                cell_text(&meaning)
            )
            .unwrap();
        }
    }
    page
}

fn values(field: &FieldInfo) -> String {
    let code = |value: &Value| format!("`{}`", value.as_str().map_or_else(|| value.to_string(), Into::into));
    let parts = [
        field.required.then(|| "required".to_owned()),
        field.secret.then(|| "secret".to_owned()),
        Some(field.allowed.iter().map(code).collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty()),
        field.minimum.zip(field.maximum).map(|(min, max)| format!("{min} to {max}")),
        field.default.as_ref().map(|default| format!("default {}", code(default))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn cell_text(text: &str) -> String {
    text.replace('|', "\\|").replace('\n', " ")
}
