"""Masks keys, tokens and passwords of well-known forms in a text that is captured without the owner looking."""

import re

MASK = "[secret]"

_SHORT = 200
_VENDORS = (
    r"sk-(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16,}",
    r"sk-(?=[a-z-]{0,40}[A-Z0-9])(?:[\w-]{0,20}-)?[A-Za-z0-9_]{20,}[\w-]*",
    r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{10,}|whsec_[A-Za-z0-9+/=]{20,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}|gl(?:pat|rt|dt|ptt)-[\w-]{20,}",
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|1//0[\w-]{40,}",
    r"xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}",
    r"(?:hf|gsk|npm|r8|lin_api|ntn|secret|sbp|pplx|xai|dop_v1|shp(?:at|ca|pa|ss))[_-][A-Za-z0-9]{30,}",
    r"pypi-Ag[\w-]{40,}|dckr_pat_[\w-]{20,}|hv[sb]\.[\w-]{24,}|tskey-[\w-]{20,}|ATATT3[\w=-]{40,}|dapi[0-9a-f]{32}",
    r"SG\.[\w-]{16,}+\.[\w-]{16,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}|\d{8,10}:AA[\w-]{30,}",
    r"eyJ[\w-]{8,}+\.[\w-]{3,}+\.[\w-]*(?:\.[\w-]+\.[\w-]+)?",
)
_KEY_LINE = r"(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment):[^\r\n\\]*+)"
_BREAK = r"(?:[\s>\"',]|\\[rn])"
# Each pattern names the part to mask `secret`. Repeats are possessive or bounded, so the time is linear.
_FORMS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        # A block that was pasted without its end is masked as far as it looks like a key.
        rf"(?P<secret>-----BEGIN [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----(?:{_BREAK}*+{_KEY_LINE})++"
        rf"(?:(?:{_BREAK}*+[A-Za-z0-9+/=]++){{0,2}}{_BREAK}*+-----END [A-Z0-9 ]{{1,50}}-----)?)",
        rf"(?:(?<![\w-])|(?<=\\[nt]))(?P<secret>{'|'.join(_VENDORS)})",
        r"://[^\s:/@\"'<>\[\]]{0,200}+:(?![$<{%*]|\d{1,5}[?#])(?P<secret>[^\s/\"'<>\[\]]{1,256})@(?=[\w\[])",
        r"://(?P<secret>[A-Za-z0-9_-]{24,256}+)@",
        r"(?:hooks\.slack\.com/(?:services|workflows)|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,}+)",
        r"(?i:authorization)\\?[\"']?\]?[ \t]{0,4}[:=,][ \t]{0,4}\\?[\"']?(?i:bearer|basic|token|bot|apikey)[ \t]{1,4}"
        r"(?P<secret>[\w.~+/=:|-]{6,}+)",
        r"\b[Bb]earer (?=[A-Za-z._-]{0,60}\d)(?P<secret>[\w.~+/=-]{16,}+)",
        r"\bcurl [^\n]{0,200}?(?:-u|--user) [\"']?[^\s:]{1,100}+:(?![$<{\[])(?P<secret>[^\s\"']++)",
    )
)
_PASSWORD = r"pass(?:word|wd|phrase|wort)|(?<![a-z])(?:pwd|(?<=_)pass)"
_KEY = r"secret|token|(?:api|access|secret|private|account|auth|license|master|encryption|signing)[_ -]?key(?:_base)?"
_ASSIGNMENT = re.compile(
    rf"(?P<flag>--(?:[a-z]{{1,20}}-){{0,3}}?)?(?P<name>(?P<password>{_PASSWORD})|{_KEY})"
    r"(?P<sign>\\?[\"'`*]{0,2}\]?[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))(?:\*\* )?[ \t]{0,20}| is:? |(?(flag) |(?!)))"
    r"(?:(?P<quote>\\?[\"'`])(?P<quoted>[^\r\n]{1,2000}?)(?P=quote)"
    r"|(?P<bare>(?:(?![&;][\w ]{1,40}+=)[^\s\"'`]){1,4000}+))",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\[secret\b|\$[{(A-Za-z_]|[<{]|%[\w(]|[*.…•xX_-]+\Z|(?i:your[_ -])|~?/[\w.-]+(?:/|\Z)")
_EXPRESSION = re.compile(r"[(\[!&*]*[A-Za-z_]\w*(?:[(\[<]|(?:(?:\??\.|->|::)[A-Za-z_]\w*)+(?:[(\[]|\Z))|\W+\Z")
_CODE_WORD = re.compile(r"(?i).*(?:pass|pwd|secret|token|key).*|none|null|nil|true|false|undefined|required|optional")


def masked(text: str) -> str:
    """Return a text with `[secret]` in the place of each secret. Masking it again changes nothing."""
    for form in _FORMS:
        text = form.sub(lambda found: _replaced(found, *found.span("secret")), text)
    parts, kept, position = [], 0, 0
    while found := _ASSIGNMENT.search(text, position):
        start = found.start("quoted" if found["quote"] else "bare")
        value = found["quoted"] or found["bare"].rstrip(".,;)]}")
        position = start + len(value)
        if _is_secret(found, value, position):
            parts += [text[kept:start], MASK]
            kept = position
        elif len(value) < _SHORT:  # What is no secret may hold one, as in `secret="host=db password=..."`.
            position = start
    return "".join([*parts, text[kept:]])


def _replaced(found: re.Match[str], start: int, end: int) -> str:
    return found.string[found.start() : start] + MASK + found.string[end : found.end()]


def _is_secret(found: re.Match[str], value: str, end: int) -> bool:
    """Tell whether an assigned value is a secret, rather than code, prose or a placeholder."""
    if len(value) < (4 if found["password"] else 8) or _PLACEHOLDER.match(value):
        return False
    is_word = not re.search(r"[^A-Za-z_-]", value)
    is_prose = found["sign"].startswith(" is")
    if found["quote"]:
        is_label = value != value.strip() or (is_word and _CODE_WORD.fullmatch(value))
        is_key = " " not in value and (not is_word or len(value) >= 16 or found["name"].isupper())
        return not is_label and bool(found["password"] or is_key)
    if _EXPRESSION.match(value) or "://" in value or (is_word and _CODE_WORD.fullmatch(value)):
        return False
    if re.search(r"[\d!@#$%^&*+]", value):
        return not is_prose or not re.fullmatch(r"\d+-[a-z]+", value)
    after = found.string[end : end + 1]
    if found["sign"] == "=":
        # A shell's assignment, unlike a keyword argument.
        return after not in (",", ")") and bool(found["password"] or found["name"].isupper() or len(value) >= 16)
    is_setting = ":" in found["sign"] and after in ("", "\r", "\n") and not is_prose
    return is_setting and len(value) >= (8 if found["password"] else 20)
