"""A cluster's life, through a client that openapi-python-client generated."""

import os
from collections.abc import Iterator
from typing import TypeVar

from fleetwright_client import AuthenticatedClient
from fleetwright_client.api.clusters import (
    create_cluster,
    delete_cluster,
    get_cluster,
    list_clusters,
    patch_cluster,
)
from fleetwright_client.models import (
    Cluster,
    ClusterDocument,
    ClusterPatch,
    ClusterSpec,
    Labels,
    LabelsPatch,
    Problem,
)
from fleetwright_client.types import UNSET, Response, Unset

T = TypeVar("T")
PROJECT = "demo"
client = AuthenticatedClient(os.environ["FLEETWRIGHT_URL"], os.environ["FLEETWRIGHT_TOKEN"])


def ok(response: Response[T | Problem]) -> T:
    if isinstance(response.parsed, Problem):
        raise SystemExit(response.parsed.detail)
    assert response.parsed is not None
    return response.parsed


def clusters(selector: str) -> Iterator[Cluster]:
    cursor: str | Unset | None = UNSET
    while cursor is not None:
        page = ok(
            list_clusters.sync_detailed(PROJECT, client=client, labels=selector, limit=1, cursor=cursor)
        )
        yield from page.items
        cursor = page.next_cursor


# Create. A write answers at once, and the workers take it from there.
spec = ClusterSpec(account="ionos", region="de/fra", version="1.34")
labels = Labels.from_dict({"team": "shop", "trial": "yes"})
for name in ["blue", "green"]:
    document = ClusterDocument(name=name, labels=labels, spec=spec)
    ok(create_cluster.sync_detailed(PROJECT, client=client, body=document))

# Wait.
blue = get_cluster.sync_detailed(PROJECT, "blue", client=client, wait="2m")
print("blue is", ok(blue).status.phase)

# Patch, unless someone else has written meanwhile. None removes a member.
patch = ClusterPatch(labels=LabelsPatch.from_dict({"trial": None}))
patched = patch_cluster.sync_detailed(
    PROJECT, "blue", client=client, body=patch, if_match=blue.headers["etag"]
)
print("its labels are", *ok(patched).labels.additional_keys)

# Page.
print("the team has", *(cluster.name for cluster in clusters("team=shop")))

# An error is a Problem, which names every bad field.
problem = create_cluster.sync(PROJECT, client=client, body=ClusterDocument(name="Red!", spec=spec))
if isinstance(problem, Problem):
    print("refused as", problem.code, *(error.pointer for error in problem.errors))

# Delete. The record answers 404 once the cloud's cluster is gone.
for name in ["blue", "green"]:
    delete_cluster.sync(PROJECT, name, client=client)
    print(
        name, "answers", get_cluster.sync_detailed(PROJECT, name, client=client, wait="2m").status_code.value
    )
