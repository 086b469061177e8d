"""Keeps generated requests within what random weights can do."""

import schemathesis

# A schema cannot say which of these exist, so made-up ones would stop nearly every request at the door.
NAMES = ["model", "voice", "speaker", "language", "ref_audio", "ref_text", "references", "speaker_embedding"]


@schemathesis.hook
def before_call(context, case, kwargs):
    if not isinstance(case.body, dict):
        return
    items = case.body.get("items")
    for fields in [case.body, *(items if isinstance(items, list) else [])]:
        if not isinstance(fields, dict):
            continue
        # Speech that does not end is rightly a failure, which would be taken for a fault.
        if fields.get("ignore_eos") is False:
            fields["ignore_eos"] = True
        if type(fields.get("max_new_tokens")) is int and 4 < fields["max_new_tokens"] <= 32768:
            fields["max_new_tokens"] = 4
        if case.meta.generation.mode.is_positive and len(fields) % 2:
            for name in NAMES:
                fields.pop(name, None)
