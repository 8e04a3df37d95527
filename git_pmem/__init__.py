"""Long-term project memory for coding agents, kept as Markdown in git.

The command line is the public interface. These modules may change in any release.
"""

__version__ = "0.4.0"
