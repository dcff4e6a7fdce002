"""Tool calls in short, and two recorded runs whose failures are known."""

import json

import evalcore


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def tool(name, required=(), strict=False, **properties):
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "parameters": parameters, "strict": strict}


def support_rows(size=100):
    """Cases of which every fifth expects no call.

    Of each 100, `old` has 20 wrong arguments, 10 needless calls and 2 malformed ones, and `new`
    has 3 wrong tools and 1 missing call.
    """
    rows = []
    for number in range(size):
        place = number % 100
        expected = [] if place % 5 == 0 else [call("get_order", order=number)]
        old = new = json.dumps(expected) if expected else "You are welcome."
        if place % 5 == 1:
            old = json.dumps([call("get_order", order=str(number))])
        elif place % 10 == 0:
            old = json.dumps([call("search", query="thanks")])
        elif place in (2, 7):
            old = '{"name": "get_order", "arguments": {"order": '
        if place in (3, 8, 13):
            new = json.dumps([call("search", query=f"order {number}")])
        elif place == 4:
            new = "Your order is on its way."
        text = f"Where is order {number}?" if expected else f"Thanks for order {number}!"
        case = {"id": str(number + 1), "input": text, "expected": json.dumps(expected)}
        rows.append(case | {"old": old, "new": new})
    return rows


def support_runs(workspace, **options):
    report = evalcore.run(support_rows(), outputs=["old", "new"], **options)
    return [workspace.runs.get(run.id) for run in report.runs]
