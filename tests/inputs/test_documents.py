from decimal import Decimal

import pytest
from pydantic import BaseModel, ValidationError

from dayshift.errors import InputError
from dayshift.inputs.documents import Document, read_document


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("spec.yaml", "```yaml\nname: a\n```\n", "Remove the lines of ```"),
        ("spec.json", '```json\n{"name": "a"}\n```\n', "Remove the lines of ```"),
        ("spec.yaml", "name:\u00a0a\nseed: 1\n", "Line 1 has a no-break space"),
        ("spec.json", '{\n\u00a0"name": "a"}', "Line 2 has a no-break space"),
        ("spec.yaml", "name: a\u00a0b\n\tseed: 1\n", "spaces, not tabs"),
    ],
)
def test_what_pasting_leaves_behind_is_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_document(tmp_path / name)


@pytest.mark.parametrize("typed", ["0,5", None])
def test_a_price_that_is_no_number_gets_an_example(typed):
    class Price(BaseModel):
        output: Decimal

    with pytest.raises(ValidationError) as raised:
        Price(output=typed)
    [problem] = Document({}).explain(raised.value, Price)
    assert problem.fix == "Write a number such as 0.25."
