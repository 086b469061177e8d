"""The classes that are not scored in the languages that have only numbers, dates and money."""

OUTSIDE = dict.fromkeys(
    [
        *("time", "measure", "telephone", "electronic", "whitelist", "word", "char", "math", "sport"),
        *("normalizer", "normalizer_tag_oov", "preprocessor", "postprocessor"),
    ],
    "not numbers, dates or money",
)
