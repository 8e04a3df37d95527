"""The grammar words of languages other than English, which a query is better without.

Entries keep these words, because one language's article is another's term.
"""
