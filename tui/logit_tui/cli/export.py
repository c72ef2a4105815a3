"""`logit-tui export`: writes a saved model as SQL or as Python."""

from logit_engine.support.writing import expanded
from logit_tui.cli.options import Parser


def export(words: list[str]) -> None:
    parser = Parser("logit-tui export", description="Write a saved model as SQL or as Python.")
    parser.add_argument("model", type=expanded, metavar="MODEL.json")
    parser.add_argument("output", type=expanded, metavar="OUT.sql|OUT.py")
    arguments = parser.parse_args(words)
    from logit_engine.scoring.saved.storage import load_model
    from logit_engine.table.outputs import check_outputs
    from logit_tui.cli.streams import tell

    check_outputs([arguments.output], [arguments.model])
    load_model(arguments.model).export(arguments.output)
    tell(f"Wrote {arguments.output}.")
