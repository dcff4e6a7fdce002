"""A pasted curl command is read as its shell would read it, and is never run."""

import json

import pytest

from evalcore.records.curl.request import read_curl
from evalcore.records.errors import EvalcoreError

URL = "https://bot.example/ask"
BODY = {"q": 'It\'s "5" & 10%d \\ é!\nok'}
SAME_REQUEST = {
    "Chrome, bash": r"""curl 'https://bot.example/ask' \
  -H 'x-team: a b' \
  -H 'sec-ch-ua: "Chromium";v="140"' \
  --data-raw $'{"q":"It\'s \\"5\\" & 10%d \\\\ é\u0021\\nok"}'""",
    "Chrome, cmd": r"""curl ^"https://bot.example/ask^" ^
  -H ^"x-team: a b^" ^
  --data-raw ^"^{^\^"q^\^":^\^"It's ^\^\^\^"5^\^\^\^" ^& 10^%^d ^\^\^\^\ ^é^!^\^\nok^\^"^}^"
""".replace("\n", "\r\n"),
    "Firefox, bash": r"""curl 'https://bot.example/ask' --compressed -X POST -H 'x-team: a b' """
    r"""-H 'Accept-Encoding: gzip, br' -H 'Connection: keep-alive' -H 'TE: trailers' """
    r"""--data-raw $'{"q":"It\'s \\"5\\" & 10%d \\\\ \xe9\041\\nok"}'""",
    "Firefox, cmd": r"""curl "https://bot.example/ask" -X POST -H "x-team: a b" --data-raw """
    r'''"{""q"":""It's \\""5\\"" & 10"%"d \\\\ é!\\nok""}"''',
    "Safari": r"""curl 'https://bot.example/ask' \
-X 'POST' \
-H 'Host: bot.example' \
-H 'Content-Length: 33' \
-H 'x-team: a b' \
--data-binary $'{"q":"It\'s \\"5\\" & 10%d \\\\ \xc3\xa9!\\nok"}'""",
    "Postman": r"""curl --location --request POST 'https://bot.example/ask' \
--header 'x-team: a b' \
--data '{
    "q": "It'\''s \"5\" & 10%d \\ é!\nok"
}'""",
    "Swagger, cmd": r"""curl -X "POST" ^
  "https://bot.example/ask" ^
  -H "x-team: a b" ^
  -d "{^
  ""q"": ""It's \\""5\\"" & 10%d \\\\ é!\nok""^
}"
""",
    "docs": "```bash\n# Ask it.\n$ curl -sSLXPOST --url https://bot.example/ask \\  \n\n"
    + r"""  -m 30 -H"x-team: a b" -d "{\"q\": \"It's \\\"5\\\" & 10%d \\\\ é!\nok\"}" # Done."""
    + "\n```",
    "word processor": "curl\u00a0–X POST ‘https://bot.example/ask’ —header ‘x-team: a b’ -d "
    r"‘{“q”: “It\u0027s \u00225\u0022 & 10%d \\ é!\nok”}’",
    "PowerShell": "curl.exe -X 'POST' `\n  'https://bot.example/ask' `\n  -H 'x-team: a b' `\n"
    r"""  -d '{"q": "It\u0027s \"5\" & 10%d \\ é!\nok"}'""",
    "joined lines": r"""curl https://bot.example/ask \ -H 'x-team: a b' \ """
    r"""-d '{"q": "It\u0027s \"5\" & 10%d \\ é!\nok"}'""",
}


@pytest.mark.parametrize("source", SAME_REQUEST)
def test_every_source_gives_the_same_request(source):
    request = read_curl(SAME_REQUEST[source])
    assert (request.method, request.url, request.headers) == ("POST", URL, {"x-team": "a b"})
    assert json.loads(request.body) == BODY
    assert request.notes == []


def test_what_looks_like_shell_between_single_quotes_is_text():
    body = '{"q": "“Is `a|b` $(c) or $D”; ‘e’ ^\\"f\\" # g"}'
    assert read_curl(f"curl {URL} -d '{body}'").body == body


def test_options_that_stand_for_headers_or_a_query():
    request = read_curl(
        f"curl -G {URL}?v=1 -d n=2 --data-urlencode 'q=a b&c' -u ann:pw -b a=1 -b b=2 -A me"
    )
    assert (request.method, request.url, request.body) == (
        "GET",
        f"{URL}?v=1&n=2&q=a%20b%26c",
        None,
    )
    assert request.headers == {
        "Authorization": "Basic YW5uOnB3",
        "Cookie": "a=1; b=2",
        "User-Agent": "me",
    }
    assert read_curl(f"curl --json '[1]' {URL}").headers["Content-Type"] == "application/json"
    request = read_curl("curl ann:pw@localhost:8000/ask?a=1&b=me@x")
    assert request.url == "http://localhost:8000/ask?a=1&b=me@x"
    assert request.headers == {"Authorization": "Basic YW5uOnB3"}


@pytest.mark.parametrize(
    "value",
    ['"a $BOT_KEY"', '"a ${BOT_KEY:-x}"', "'a '$BOT_KEY", '"a $env:BOT_KEY"', '"a %BOT_KEY%"'],
)
def test_a_variable_is_kept_and_never_looked_up(value, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "from the machine")
    request = read_curl(f"curl {URL}?q=%E2%80%99s%C3%A9 -H {value[0]}K: {value[1:]}")
    assert request.headers == {"K": "a ${BOT_KEY}"}
    assert request.url == f"{URL}?q=%E2%80%99s%C3%A9"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"curl {URL} -d @body.json", "body from the file “body.json”"),
        (f"curl {URL} --json @-", "body from its input"),
        (f"curl {URL} -H @headers.txt", "headers from the file"),
        (f"curl {URL} --data-urlencode q@text.txt", "text from the file"),
        (f"curl {URL} -b cookies.txt", "cookies from a file"),
        (f"curl {URL} -K settings", "reads a file"),
        (f"curl {URL} -d @- <<EOF\n{{}}\nEOF", "from the lines below it"),
        (f'curl {URL} -H "K: $(echo key)"', "runs another program"),
        (f"curl {URL} -d `echo hi`", "runs another program"),
        (f"echo hi | curl {URL} -d @-", "pipes another program"),
        (f"curl {URL} -F q=hi", "multipart form"),
        (f"curl {URL} --frobnicate", "does not know"),
        (f"curl {URL} -d '{{", "never closed"),
        (f"curl {URL} -H", "needs a value"),
        (f"curl {URL} -d two words", "belong to no option"),
        (f"curl {URL} ;\ncurl {URL}", "several curl commands"),
        ("curl $BASE/ask", "in the variable “BASE”"),
        ("curl '{{baseUrl}}/ask'", "in the variable “baseUrl”"),
        ("curl ftp://bot.example", "must begin with http"),
        ("curl -s", "no address"),
        ("Invoke-WebRequest -Uri x", "Copy as cURL"),
        ("", "not a curl command"),
    ],
)
def test_what_cannot_be_read_is_named(command, cause):
    with pytest.raises(EvalcoreError, match=cause):
        read_curl(command)


def test_what_follows_the_command_is_left_out_with_a_note(tmp_path):
    target = tmp_path / "reply.json"
    for rest, note in [("| jq .", "pipes its reply"), (f"> {target}", "writes its reply")]:
        request = read_curl(f"curl {URL} -d 1 {rest}")
        assert request.body == "1"
        assert note in request.notes[0]
    assert not target.exists()
