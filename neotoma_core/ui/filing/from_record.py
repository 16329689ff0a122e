"""Makes a filing rule from one record, on the entity's page."""

from neotoma_core.model.values.text import counted
from neotoma_core.results import FilingReceipt
from neotoma_core.ui import address
from neotoma_core.ui.display import Display
from neotoma_core.ui.entity.actions.receipts import Desk
from neotoma_core.ui.filing import form
from neotoma_core.ui.markup import Content, draw, tag


def draw_panel(desk: Desk, display: Display) -> None:
    """Draw a rule for the records that are like this one, filled in with what this one is filed under."""
    entity, rules, made = desk.entity, desk.memory.filing_rules, list[FilingReceipt]()
    draw(tag("p", "Always file records like this one under the values that you give here."))
    held = {name: entity.fields[name] for name in form.usual_fields(display, entity.type) if name in entity.fields}
    start = form.Filled(entity.type, rules.conditions_like(entity.id), held)
    if not (rule := form.draw_form(display, start, desk.key("file"))):
        return

    def add() -> FilingReceipt:
        made.append(rules.add(rule.type, rule.where, rule.values))
        return made[0]

    def words() -> Content:
        link = tag("a", "a filing rule", href=address.to("filing", id=made[0].rule_id))
        return "Saved ", link, f". It files {counted(made[0].count, 'record')} so far."

    desk.write(words, add)
