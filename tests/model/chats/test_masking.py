import pytest

from neotoma_core.model.chats.masking import masked

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Zt" + "Xw3Lp9Rk2Vb8Nc5Hd1Jm6Fs4Gy0TaUeWiOo"
BLOCK = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{RANDOM}\n{RANDOM}\nAb==\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        *(
            ("Use {} for now.", prefix + RANDOM)
            for prefix in ("sk-", "sk-ant-api03-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-", "AIza")
        ),
        *(("({})", prefix + RANDOM) for prefix in ("xoxb-12-", "hf_", "npm_", "ya29.")),
        ("id {}, region eu-west-1", "AKIA" + "Q7ZTXW3LP9RK2VB8"),
        ("cookie {} expired", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("Here:\n{}\nWhy is it refused?", BLOCK),
        ('{{"private_key": "{}\\n"}}', BLOCK.replace("\n", "\\n")),
        ("{}\nand so on", BLOCK.partition("\nAb==")[0]),
        ("postgres://app:{}@db.example:5432/app", "p@ss:w0rd"),
        ("redis://:{}@localhost", "swordfish"),
        ("https://{}@git.example/repo.git", RANDOM),
        ("curl -H 'Authorization: Bearer {}' localhost", "abcdef.ghi"),
        ('{{"Authorization": "Basic {}"}}', "YW5uOnNlc2FtZQ=="),
        ("curl -s -u ann:{} localhost", "sesame"),
        ("password={}", "swordfish"),
        ("export OPENAI_API_KEY={}\nexport DEBUG=1", "abcdefghij"),
        ("AWS_SECRET_ACCESS_KEY = {}", "wJal/K7MDENG+bPxRfiCY"),
        ("DB_PASS='{}'", "correct horse"),
        ('{{"password": "{}", "user": "ann"}}', "sesame"),
        ("db:\n  password: {}\n  port: 5432", "swordfish"),
        ("Server=db;Pwd={};Database=app", "hunter2"),
        ("https://example.org/feed?access_token={}&page=2", RANDOM),
        ("mysql --password {} app", "hunter2"),
        ("The wifi password is {}.", "Tr0ub4dor"),
        ("X-Api-Key: {}", "0123456789abcdef"),
    ],
)
def test_a_secret_is_masked_and_what_is_around_it_stays(around, secret):
    assert masked(around.format(secret)) == around.format("[secret]")
    assert masked(around.format("[secret]")) == around.format("[secret]")


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password: can you help? The password is too short, and the secret is patience.",
        "The bearer of this token is welcome. Authorization: pending",
        "Revert 9fceb02d0ae598e95dc970b74767f19372d61af8 and 550e8400-e29b-41d4-a716-446655440000",
        "sk-learn-compatible-estimators-and-more, task-1234567890abcdefghijklmnop",
        "password = input()\ntoken = tokens[0]\nself.secret = settings.secret2\nif password == other1: pass",
        "def login(password: str, token: Optional[str] = None): connect(password=given, api_key=api_key)",
        'max_tokens=100000000, token = "comma", API_KEY = os.environ["API_KEY"], input("Password: ") + "x"',
        "API_KEY=$OPENAI_KEY PASSWORD=${DB_PASSWORD} token=<your token> PWD=/home/ann password=****",
        'headers = {"Authorization": f"Bearer {token}"}',
        "http://localhost:8080/@ann ssh://git@example.org:22/x postgres://app:${PASSWORD}@db",
        "A file that starts with -----BEGIN PRIVATE KEY----- is PKCS 8.",
        "tests_passed=12345 bypass=always1",
    ],
)
def test_prose_hashes_and_code_stay(text):
    assert masked(text) == text
