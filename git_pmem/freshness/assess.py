"""Assessing entries against the code. Recall, the summary, `stale` and review all ask here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial

from git_pmem.entry.claims import (
    CONCLUSION,
    SYMBOL,
    Citation,
    Claims,
    FileLines,
    claims_of,
    file_digest,
    spelled_lines,
    subjects,
    symbol_word,
)
from git_pmem.entry.collection import Card, Located
from git_pmem.entry.entry import Entry, is_link
from git_pmem.entry.text import checksum, text_digest
from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.freshness.assessment import (
    AGED,
    CHANGED,
    GONE,
    MISSING,
    MOVED,
    STALE,
    UNCHECKED,
    Assessment,
    Sign,
)
from git_pmem.freshness.code import (
    Checkout,
    Definitions,
    UnknownError,
    definition_digests,
    in_files,
    require_time,
)
from git_pmem.freshness.names import NameFinder, anywhere
from git_pmem.freshness.renames import Renames
from git_pmem.freshness.timeline import Timeline
from git_pmem.git import files
from git_pmem.git.discover import ignore_rules, is_converted
from git_pmem.git.objects import object_ids
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_FEW_ENTRIES = 100  # for so few, asking git what they never had is quicker than a search


def assess(layer: Layer, entries: Sequence[Located]) -> list[Assessment]:
    """Check each entry against the code."""
    checks = []
    for entry, file, _ in entries:
        version = checksum(entry.without_digests.text)
        checks.append(_Check(entry.id, file, version, claims_of(entry), entry._replace))
    return _assessed(layer, checks)


def assess_id(workspace: Workspace, layer_name: str, entry_id: str) -> dict[str, Assessment]:
    """Check each live copy of one entry against the code. The result is keyed by hash."""
    layer = workspace.layer(layer_name)
    live = [each for each in Snapshot(layer).catalogue.copies(entry_id) if each.entry.is_live]
    return dict(zip((each.entry.hash for each in live), assess(layer, live), strict=True))


def assess_all(snapshot: Snapshot) -> dict[str, Assessment]:
    """Check every live entry against the code, by id."""
    firsts = {card.id: card for card in reversed(snapshot.catalogue.cards) if card.is_live}
    return assess_cards(snapshot, list(firsts.values())[::-1])


def assess_cards(snapshot: Snapshot, cards: Sequence[Card]) -> dict[str, Assessment]:
    """Check these entries by what the index has of them, and return the results by id."""
    checks = []
    for card in cards:
        version, claims = snapshot.catalogue.claims(card)
        checks.append(_Check(card.id, card.file, version, claims, partial(_opened, snapshot, card)))
    return dict(zip((card.id for card in cards), _assessed(snapshot.layer, checks), strict=True))


def _opened(snapshot: Snapshot, card: Card) -> Entry:
    copies = [each for each in snapshot.catalogue.copies(card.id) if each.entry.is_live]
    return copies[0].entry if copies else Entry(*card[:5])  # someone has just changed the file


class _Check:
    """An entry while it is being assessed."""

    def __init__(
        self, entry_id: str, file: str, version: int, claims: Claims, load: Callable[[], Entry]
    ) -> None:
        self.id, self.file, self.version = entry_id, file, version
        self.claims, self.load = claims, load
        self.signs: list[Sign] = []
        self.paths: list[str] = []  # where its linked paths are now
        self.recovered: dict[str, str] = {}
        self.has_something_left = False  # of what it links or names, for all we know

    @contextmanager
    def unchecked_on_failure(self) -> Iterator[None]:
        try:
            yield
        except PmemError as error:
            reason = error.message if isinstance(error, UnknownError) else "git could not tell"
            self.signs.append(Sign(UNCHECKED, name=reason))
            self.has_something_left = True

    @property
    def seems_all_gone(self) -> bool:
        return not self.has_something_left and any(sign.kind in STALE for sign in self.signs)

    def result(self) -> Assessment:
        claims = self.claims
        return Assessment(
            self.signs,
            is_verified=claims.has_evidence and all(sign.kind == MOVED for sign in self.signs),
            is_all_gone=self.seems_all_gone,
            is_standing_ban=claims.is_standing_ban,
            is_finished=claims.is_finished,
            recovered=self.recovered,
        )


def _assessed(layer: Layer, checks: list[_Check]) -> list[Assessment]:
    if layer.is_about_this_code and not all(check.claims.is_empty for check in checks):
        with closing(Checkout(layer.git)) as checkout:
            # In order of file, each one is read once.
            _Assessor(checkout, layer).run(sorted(checks, key=lambda check: check.claims.cited))
    return [check.result() for check in checks]


class _Assessor:
    def __init__(self, checkout: Checkout, layer: Layer) -> None:
        self._checkout, self._is_committed = checkout, layer.is_committed
        self._timeline = Timeline(checkout)
        self._renames = Renames(checkout, self._timeline)
        self._finder = NameFinder(checkout)

    def run(self, checks: list[_Check]) -> None:
        ignored = self._ignored_paths(checks)
        elsewhere = []  # the symbols whose definitions take a search
        for check in checks:
            for citation in check.claims.citations:
                with check.unchecked_on_failure():
                    self._check_citation(check, citation, ignored)
            for name, kind in check.claims.subjects.items():
                with check.unchecked_on_failure():
                    if kind == SYMBOL and not self._check_near(check, name):
                        elsewhere.append((check, name))
            with check.unchecked_on_failure():
                self._check_wording(check)
        self._finder.search({symbol_word(name) for _, name in elsewhere})
        self._check_names(checks)
        for check, name in elsewhere:
            if Sign(GONE, name=name) not in check.signs:
                with check.unchecked_on_failure():
                    found = anywhere(self._checkout, self._finder, name, check.paths)
                    self._compare_definition(check, name, found)
        for check in checks:
            with check.unchecked_on_failure():
                self._recover_wording(check)

    def _ignored_paths(self, checks: list[_Check]) -> set[str]:
        """The missing paths that git ignores. Other checkouts may well have them."""
        paths: set[str] = set()
        for check in checks:
            paths.update(path for path, _ in check.claims.cited)
        absent = sorted(path for path in paths if not self._checkout.disk.has(path))
        with suppress(PmemError):
            if absent and self._checkout.is_repository:
                return set(ignore_rules(self._checkout.git, absent))
        return set()

    def _check_citation(self, check: _Check, citation: Citation, ignored: set[str]) -> None:
        path = citation.path
        if not self._checkout.has(path):
            path = self._renames.destination(path)
            digests = check.claims.digests.get(str(citation))
            if not path and digests:
                path = self._renames.by_content(citation, digests)
        if not path and citation.path in ignored:
            raise UnknownError(f"git ignores {citation.path}, and this checkout lacks it")
        if not path:
            check.signs.append(Sign(MISSING, citation))
            return
        check.has_something_left = True
        check.paths.append(path)
        now = citation._replace(path=path)
        if str(citation) in check.claims.subjects:
            with check.unchecked_on_failure():
                now = self._compare(check, citation, now)
        if now != citation:
            check.signs.append(Sign(MOVED, citation, now))

    def _compare(self, check: _Check, citation: Citation, now: Citation) -> Citation:
        """Note what has become of cited lines or of a file, and return where that is."""
        checkout, name, cited = self._checkout, str(citation), citation.lines
        content = checkout.content(now.path)
        if content is None:  # a folder or a glob has no digest
            if cited or name in check.claims.digests:
                raise UnknownError(f"{now.path} cannot be read here")
            return now

        def digest_of(earlier: bytes) -> str | None:
            if cited:
                return FileLines(files.decoded_source(earlier)).digest(cited)
            return file_digest(earlier)

        digests = self._digests(check, name, citation.path, digest_of)
        lines = checkout.lines(now.path) if cited else None
        if not digests:
            return now
        if cited and lines:
            found = lines.find(cited, digests)
            if found:
                return now if found == cited else now._replace(place=spelled_lines(found))
            if name in check.recovered and is_converted(checkout.git, now.path):
                raise UnknownError(f"the lines of {now.path} could not be compared")
            check.signs.append(Sign(CHANGED, citation, now))
        elif file_digest(content) not in digests:
            check.signs.append(Sign(AGED, citation, now))
        return now

    def _check_near(self, check: _Check, symbol: str) -> bool:
        """Compare a definition that takes no search to find, and return whether there was one."""
        checkout, digests = self._checkout, check.claims.digests.get(symbol, [])
        found = in_files(checkout, symbol, check.paths)
        if found:
            self._compare_definition(check, symbol, found)
            return True
        last_file = checkout.lasting.get(("defined", symbol, *check.paths, *digests))
        return bool(
            last_file and set(digests).intersection(checkout.definitions(last_file, symbol))
        )

    def _compare_definition(self, check: _Check, symbol: str, found: Definitions) -> None:
        def digest_of(earlier: bytes) -> str | None:
            digests = definition_digests(earlier, symbol)
            return digests[0] if len(digests) == 1 else None

        if symbol not in check.claims.digests and len(found) != 1:
            return  # it cannot be singled out, and so has no digest
        digests = self._digests(check, symbol, found[0][0] if found else "", digest_of)
        for file, digest in found:
            if digest in digests:
                self._checkout.lasting.put(("defined", symbol, *check.paths, *digests), file)
                return
        if digests:
            check.signs.append(Sign(CHANGED, name=symbol))

    def _digests(
        self, check: _Check, name: str, file: str, digest_of: Callable[[bytes], str | None]
    ) -> list[str]:
        """The entry's digests of a subject. One that has none is compared with its commit."""
        if name in check.claims.digests:
            return check.claims.digests[name]
        check.signs.append(Sign(AGED))
        checkout = self._checkout

        def cites_alike(older: Entry, entry: Entry) -> bool:
            return name in subjects(older) and _has_the_evidence(older, entry)

        def find() -> str:
            [blob] = object_ids(checkout.git, [f"{commit}:{file}"])
            with suppress(UnreadableFileError):
                return (blob and digest_of(checkout.objects.blob(blob))) or ""
            return ""

        commit = self._first_commit(check, name, cites_alike)
        if commit in checkout.shallow_ends:
            raise UnknownError("this clone lacks the history to compare with")
        if not commit:
            return []
        digest = checkout.lasting.remember(("digest", commit, file, name), find)
        if not digest:
            return []
        check.recovered[name] = digest
        return [digest]

    def _check_wording(self, check: _Check) -> None:
        """Evidence without digests has aged if someone has since edited the conclusion by hand."""
        is_otherwise_sound = not check.claims.digests and not check.signs
        if check.claims.has_evidence and is_otherwise_sound and self._is_reworded(check):
            check.signs.append(Sign(AGED))

    def _recover_wording(self, check: _Check) -> None:
        """Digests that are added later must not vouch for a conclusion newer than the evidence."""
        is_unrecorded = check.claims.has_evidence and CONCLUSION not in check.claims.digests
        if check.recovered and is_unrecorded and self._is_reworded(check):
            check.recovered[CONCLUSION] = text_digest("")  # which no conclusion matches

    def _is_reworded(self, check: _Check) -> bool:
        given = self._first_commit(check, "(evidence)", _has_the_evidence)
        return given != self._first_commit(check, CONCLUSION, _is_vouched_alike)

    def _check_names(self, checks: list[_Check]) -> None:
        """Note the symbols, and the names in entries' text, that have left the code."""
        finder, wanted = self._finder, {}
        for check in checks:
            wanted[check] = {*map(symbol_word, check.claims.symbols), *check.claims.named}
        seen = finder.seen_again(set[str]().union(*wanted.values()))
        unseen, suspects = {}, {}
        for check, names in wanted.items():
            unseen[check] = names - seen
            for path in check.paths:
                if unseen[check] and not files.is_code(path):  # a search passes over documents
                    unseen[check] -= finder.in_file(path, unseen[check])
            check.has_something_left |= unseen[check] != names
            suspects[check] = self._suspects(check, unseen[check], len(checks) <= _FEW_ENTRIES)
        finder.search(set[str]().union(*suspects.values()))

        for check in checks:
            for symbol in check.claims.symbols:
                with check.unchecked_on_failure():
                    word = symbol_word(symbol)
                    if word in suspects[check] and not finder.holders(word):
                        check.signs.append(Sign(GONE, name=symbol))
        self._check_mentions(suspects)

        # Only now does it matter whether any other name is there.
        doubtful = [check for check in checks if check.seems_all_gone]
        finder.search(set[str]().union(*[unseen[check] for check in doubtful]))
        for check in doubtful:
            check.has_something_left = not all(map(finder.is_absent, unseen[check]))

    def _suspects(self, check: _Check, unseen: set[str], may_ask_git: bool) -> set[str]:
        """The names that are worth a search. Text names much that was never in the code."""
        suspects = unseen.intersection(map(symbol_word, check.claims.symbols))
        # Only history knows what text once named, and digests must not depend on that.
        if unseen == suspects or check.claims.digests:
            return suspects
        commit = self._checkout.at_head.get(("first", check.id, check.version, ""))
        if commit is None and may_ask_git:
            with suppress(PmemError):
                commit = self._first_commit(check, "", _says_as_much)
        if commit is None:
            return unseen
        if commit:
            for name in unseen:
                if self._finder.was_in(commit, name) is not False:
                    suspects.add(name)
        return suspects

    def _check_mentions(self, suspects: dict[_Check, set[str]]) -> None:
        """A name in the text is gone only if the code had it when the entry was committed."""
        finder, absent, unknown = self._finder, [], dict[str, set[str]]()
        for check, names in suspects.items():
            mentioned = names.difference(map(symbol_word, check.claims.symbols))
            for name in sorted(filter(finder.is_absent, mentioned)):
                with suppress(PmemError):
                    commit = self._first_commit(check, "", _says_as_much)
                    if commit:
                        absent.append((check, commit, name))
                        if finder.was_in(commit, name) is None:
                            unknown.setdefault(commit, set()).add(name)
        with suppress(PmemError):
            if unknown:
                finder.look_back({c: unknown[c] for c in sorted(unknown, key=self._timeline.age)})
        for check, commit, name in absent:
            if finder.was_in(commit, name):
                check.signs.append(Sign(GONE, name=name))

    def _first_commit(
        self, check: _Check, subject: str, is_alike: Callable[[Entry, Entry], bool]
    ) -> str:
        """The commit since which the entry has been alike in one respect, if any has it."""

        def find() -> str:
            require_time()
            entry = check.load()
            return self._timeline.first_commit(check.id, check.file, lambda e: is_alike(e, entry))

        if not self._is_committed or not self._checkout.head:
            return ""
        return self._checkout.at_head.remember(("first", check.id, check.version, subject), find)


def _has_the_evidence(older: Entry, entry: Entry) -> bool:
    return set(entry.values("verified")) <= set(older.values("verified"))


def _is_vouched_alike(older: Entry, entry: Entry) -> bool:
    return older.conclusion == entry.conclusion and _has_the_evidence(older, entry)


def _says_as_much(older: Entry, entry: Entry) -> bool:
    """Tagging an entry, mending its links or dropping a detail does not clear its stale mark."""
    added = set(entry.details) - set(older.details)
    return _is_vouched_alike(older, entry) and all(map(is_link, added))
