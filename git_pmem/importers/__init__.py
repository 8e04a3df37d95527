"""Other tools' notes, read into items. An importer writes nothing."""
