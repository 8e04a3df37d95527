"""What an entry keeps when its id gets a new conclusion, which may be on another subject."""

from git_pmem.memory.draft import Draft
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import BAN_LABELS, canonical_detail, is_link, label_of
from git_pmem.memory.text import one_line, shell_word, some_of
from git_pmem.operations.editing.remarks import NOTE, WARNING, Advice, Remark
from git_pmem.store.layer import Layer


def on_reused_id(layer: Layer, old: Entry, new: Entry, draft: Draft) -> Advice | None:
    """Warn if an update keeps details that belonged to another conclusion.

    Details that the draft gives again are meant, and are not named.
    """
    if old.conclusion == new.conclusion:
        return None
    given = {canonical_detail(one_line(d)) for d in (*(draft.details or ()), *draft.add_details)}
    old = old.without_digests
    kept = [detail for detail in old.details if detail in new.details and detail not in given]
    groups = {
        "the symptom": [detail for detail in kept if label_of(detail) == "symptom"],
        "the links": [detail for detail in kept if is_link(detail)],
        "the forbids": [detail for detail in kept if label_of(detail) in BAN_LABELS],
    }
    named = [f"{what} that it had: {some_of(each)}" for what, each in groups.items() if each]
    if not named:
        return None
    from git_pmem.search.similar import is_rewording  # most updates need no stemmer

    text = f"'{new.id}' keeps {'; and keeps '.join(named)}"
    removals = " ".join(f"--remove-detail {shell_word(detail)}" for detail in kept)
    command = f"git pmem write{layer.flag} {shell_word(new.id)} {removals}"
    remove = {"action": "write", "id": new.id, "remove_details": kept}
    if is_rewording(old.conclusion, new.conclusion):
        return Advice(Remark(NOTE, text, f"if they no longer fit, run `{command}`"), [remove])
    text += (
        ". These now bring up the new conclusion. If that is on another subject, "
        "take them out, and write the earlier entry again if it still holds"
    )
    rewrite = {
        "action": "write",
        "conclusion": old.conclusion,
        "kind": old.kind,
        "status": old.status,
        "details": list(old.details),
    }
    hint = f"run `git pmem undo{layer.flag}` and use a new id; or only take them out: `{command}`"
    return Advice(Remark(WARNING, text, hint), [remove, rewrite])
