"""A case: everything that one episode needs, as data."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

Split = Literal["public", "private"]


class Case(BaseModel):
    """Subclass this with the fields that your suite needs. Cases are frozen into the run folder as JSON."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str = Field(min_length=1)
    """Unique within the suite."""
    scenario: str = ""
    """Cases of one scenario are not independent samples. By default a case is a scenario of its own."""
    category: str = "general"

    @model_validator(mode="before")
    @classmethod
    def _own_scenario(cls, data: Any) -> Any:
        if isinstance(data, dict) and not data.get("scenario") and "id" in data:
            return data | {"scenario": cls.model_fields["scenario"].default or data["id"]}
        return data
