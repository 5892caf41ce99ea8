"""The files that `dayshift init` writes."""

import json
from importlib.resources import files
from typing import Any

from dayshift.campaigns.spec import Spec


def spec_schema() -> dict[str, Any]:
    """The spec's JSON Schema, with the short forms that pydantic does not see: a bare name for an entry."""
    schema = Spec.model_json_schema()
    for name in ("ModelSpec", "SuiteSpec", "HttpSpec"):
        schema["$defs"][name] = {"anyOf": [{"type": "string"}, schema["$defs"][name]]}
    schema["properties"]["$schema"] = {"type": "string"}
    return schema


def starter_files(suite: bool) -> dict[str, str]:
    templates = files("dayshift.campaigns") / "templates"
    if suite:
        return {"refunds.py": (templates / "refunds.py.txt").read_text(encoding="utf-8")}
    return {
        "campaign.yaml": (templates / "campaign.yaml").read_text(encoding="utf-8"),
        "campaign.schema.json": json.dumps(spec_schema(), indent=2) + "\n",
    }
