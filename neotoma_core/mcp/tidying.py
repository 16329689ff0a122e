"""The prompt "Tidy my memory", which has a connected assistant advise on the whole queue."""

from mcp import MCPError, types

from neotoma_core.model.values.text import label, quoted
from neotoma_core.review.advice import instructions

PROMPT = types.Prompt(
    name="tidy_my_memory",
    title="Tidy my memory",
    description="Go through the review queue and the new notes, mail and chats, and suggest improvements.",
)

_STEPS = """\
Tidy my Neotoma memory, with its tools `review` and `suggest`. Do not use store, correct, link or delete for this.
1. Call `review`. Tell me how many cards wait, and how many texts and characters are unread. If that is over 200,000 \
characters, ask me how far to go: the latest come first.
2. Pass each `next_offset` as `offset` until you have seen all the cards, since the types must be judged together. It \
is a bookmark, not a count, and jumps where the texts begin.
3. Call `suggest` with `suggestions`, a list of up to 200 objects in the forms below, and with `model`, your own name. \
Each is answered with filed, or dropped and why. Mend and resend a dropped one only if the reason shows how. A type \
that you describe again replaces your earlier version of it, so send it whole.
4. Go on page by page. When a page has a `read_token`, pass it to `suggest` with that page's facts, or alone if there \
are none. Only that marks its texts as read. Use `get` or `search` to see whom a text means, or what is known already.
5. Finish with a few lines on what you filed. It waits for me on the Review page."""

TEXT = "\n\n".join([_STEPS, instructions.GOAL, instructions.FORMS])


def asked_for(name: str) -> types.GetPromptResult:
    """Return the prompt, by its name or its title."""
    if label(name) != label(PROMPT.name):
        raise MCPError(types.INVALID_PARAMS, f"There is no prompt {quoted(name)}. The only one is {PROMPT.name}.")
    message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=TEXT))
    return types.GetPromptResult(description=PROMPT.description, messages=[message])
