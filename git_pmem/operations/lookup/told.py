"""What is kept of a conversation between its events, to choose what it is told next."""

Terms = tuple[dict[str, float], float]  # `WeightedTerms`, as a conversation's state holds them


class Task:
    """What the conversation works on. It holds only terms that the memory has too."""

    def __init__(self) -> None:
        self.asked: Terms = ({}, 0)
        self.written: Terms = ({}, 0)


class Told:
    """What the model has been given since it last lost its history."""

    def __init__(self) -> None:
        self.start: list[str] = []  # frozen, in the parts that the host needs
        self.has_lost_start = False
        self.shown: list[int] = []  # checksums of notes, and of entries that were told whole
        self.lessons: dict[str, str] = {}  # the id of each lesson that was told, by its checksum
        self.visited: list[str] = []  # other repositories
        self.turn_chars = 0
        self.turn_files: list[int] = []  # checksums of the paths that this turn has touched

    def begin_turn(self) -> None:
        self.turn_chars, self.turn_files = 0, []
