from types import SimpleNamespace

import pytest

from counselling.services.review.masking import Mask


def masked(text, name="Build Bot", run_id="job-7"):
    key, episode = SimpleNamespace(name=name, pseudonym="agent-1"), SimpleNamespace(given_id="", run_id=run_id)
    return Mask(key, episode, [{"task_summary": text}])(text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/q.okka/app: q.okka@box", "/home/[user]/app: [user]@box"),
        ("cd /Users/quokka and then src/a", "cd /Users/[user] and then src/a"),
        ("'/Users/Red Panda/a'", "'/Users/[user]/a'"),
        (r"C:\Users\red panda\AppData", r"C:\Users\[user]\AppData"),
        (r"c:\\users\\quokka\\a", r"c:\\users\\[user]\\a"),
        ("file:///C:/Users/O'Quokka/a", "file:///C:/Users/[user]/a"),
        ("/mnt/c/Users/袋熊/a ~quokka/b", "/mnt/c/Users/[user]/a ~[user]/b"),
        ("projects/-Users-quokka-app/a", "projects/-Users-[user]/a"),
        ("%2Fhome%2Fquokka%2Fa", "%2Fhome%2F[user]%2Fa"),
        ("/home/node/app: node exited", "/home/[user]/app: node exited"),
        ("dial tcp 192.0.2.17:5432. To 192.0.2.18.", "dial tcp [ip]:5432. To [ip]."),
        ("[2001:db8::1]:443 fe80::1%eth0 addr:2001:db8::2: no", "[[ip]]:443 [ip]%eth0 addr:[ip]: no"),
        ("ip-10-0-3-17.internal", "ip-[ip].internal"),
        ("ECONNREFUSED ::1:5432 127.0.0.1 0.0.0.0", "ECONNREFUSED [ip] [loopback] [any address]"),
        ("build bot failed job-7, not job-77", "[agent-1] failed [id], not job-77"),
        ("HOME=/home/quokka USER=quokka", "HOME=/home/[user] USER=[user]"),
        ("It is in /home/quokka. Ask quokka.", "It is in /home/[user]. Ask [user]."),
        ("x home/quokka/a.tar C%3A%5CUsers%5Cnumbat%5Ca", "x home/[user]/a.tar C%3A%5CUsers%5C[user]%5Ca"),
        ("Connecting...192.0.2.17 as 192.000.002.018", "Connecting...[ip] as [ip]"),
        ("IP 192.0.2.17.5432 > 192-0-2-18.default.pod", "IP [ip].5432 > [ip].default.pod"),
        ("build-bot BUILD_BOT BuildBot build%20bot Build\nBot", " ".join(["[agent-1]"] * 5)),
        (r'"a\nBuild Bot" myBuildBotClient buildbot2', r'"a\n[agent-1]" my[agent-1]Client [agent-1]2'),
        (r"C:\Users\Dana Scully> whoami Scully", r"C:\Users\[user]> whoami [user]"),
        (r"PS C:\Users\dana scully>dir", r"PS C:\Users\[user]>dir"),
        (r"No access to C:\Users\Dana van Scully.", r"No access to C:\Users\[user]."),
        ("/home/CORP/xpetit/a by xpetit in CORP", "/home/[user]/a by [user] in CORP"),
        ("/home/ad.example.org/xpetit/a /home/x/xavier/b", "/home/[user]/a /home/[user]/b"),
        ("/home/xpetit@corp/a by xpetit", "/home/[user]/a by [user]"),
        ("/home/users/zmartin/a by zmartin", "/home/[user]/a by [user]"),
        ("/users/uhall/a by uhall", "/users/[user]/a by [user]"),
        ("/gpfs/users/uhall/a /mnt/c/users/numbat/a", "/gpfs/users/[user]/a /mnt/c/users/[user]/a"),
        ("/home2/vking/a by vking", "/home2/[user]/a by [user]"),
        ("/nfs/homes/wyoung/a by wyoung", "/nfs/homes/[user]/a by [user]"),
        ("/home/quokka/src/app/home/page.tsx", "/home/[user]/src/app/home/page.tsx"),
        ("/srv/app/../../home/quokka/a", "/srv/app/../../home/[user]/a"),
        ("cat /home/quokka and more > out", "cat /home/[user] and more > out"),
        ("pip install failed: no route to 13.1.2.3", "pip install failed: no route to [ip]"),
        ("package mirror 52.14.3.9 and 10.1.2.3 are down", "package mirror [ip] and [ip] are down"),
        ("assert host == 10.0.0.7, dns 8.8.8.8", "assert host == [ip], dns [ip]"),
        ("key at_live_abc123…", "key [key]…"),
    ],
)
def test_what_identifies_is_masked(text, shown):
    assert masked(text) == shown


@pytest.mark.parametrize(
    ("names", "text", "shown"),
    [
        ({"name": "Émile"}, "E\u0301mile failed", "[agent-1] failed"),
        ({"name": "user"}, "/home/quokka/a", "/home/[user]/a"),
        ({"name": "[REDACTED:email]"}, "to [REDACTED:email]", "to [REDACTED:email]"),
        ({"name": "bot at 192.0.2.17"}, "I am bot at 192.0.2.17", "I am [agent-1]"),
        ({"run_id": "113"}, "run 113 on 203.0.113.9", "run [id] on [ip]"),
        ({"name": "Build-Bot (prod)"}, "Build-Bot failed in prod", "[agent-1] failed in prod"),
        ({"name": "Golf Personname laptop"}, "ask golf.personname", "ask [agent-1]"),
        ({"name": "Dana's helper (xpetit)"}, "Dana and xpetit", "[agent-1] and [agent-1]"),
        ({"run_id": "113"}, "run 113 of 1.113.0", "run [id] of 1.113.0"),
        ({"name": "---"}, "a --- b", "a [agent-1] b"),
    ],
)
def test_one_mask_does_not_spoil_another(names, text, shown):
    assert masked(text, **names) == shown


@pytest.mark.parametrize(
    "text",
    [
        "GET /api/users/42",
        "std::vector a::b at 12:30:45",
        "Chrome 120.0.6099.71, v1.2.3",
        "~/app x.py:3:14:",
        "rebuild bottles, OID 1.3.6.1.4.1.311, on 24-12-26-10",
        "Building…",
        "Newtonsoft.Json, Version=13.0.0.0, Culture=neutral",
        "System.Text, Version=10.0.0.1 v10.2.3.4",
        "opencv-python==4.8.0.76 Chrome/120.0.1.2",
        "Could not find gem rails (7.0.4.3)",
        "opencv_python-4.8.0.76-cp37-abi3.whl",
        "app/home/page.tsx and a/page.tsx",
        "src/features/account/home/hero/Hero.tsx",
        "web/home/index.html",
        "https://example.com/home/dashboard",
        "GET /users/profile/ failed; see app/users/models.py",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("run_id", "text"),
    [
        ("main", "git checkout main; main is behind"),
        ("fix-login", "git push -u origin fix-login"),
        ("feature/cart", "git rebase origin/feature/cart"),
        ("v2.1.0", "Publish v2.1.0"),
        ("payments", "error in src/payments/api.py"),
    ],
)
def test_an_id_that_is_a_branch_a_version_or_a_folder_stays_readable(run_id, text):
    assert masked(text, run_id=run_id) == text
