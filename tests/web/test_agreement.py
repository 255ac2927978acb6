"""Whatever people do, Browse, Settle, Coverage, every export and a fresh replay tell one story."""

import io
import re
from collections import Counter
from copy import deepcopy
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from openpyxl import load_workbook

from matchui.exchange.formats import read_mapping
from matchui.matching.links import RELATIONS
from matchui.projects.models import Project
from matchui.projects.schemas import catalogue
from matchui.review.mapping.link_store import row_of
from matchui.review.mapping.replay import Replay
from tests.web.conftest import Person
from tests.web.small_job import SIDES, SOURCE, TARGET, SmallJob, pair

# A column is drawn by its first name, whatever it is called by then. Few are drawn, so that steps meet.
SOURCES = st.sampled_from(["keepers/phone", "keepers/mobile", "pets/phone"])
TARGETS = st.sampled_from(["telephone", "town"])
PEOPLE, VERDICTS = st.integers(0, 2), st.sampled_from(["yes", "no"])


def facts(link):
    return link.accepted, link.origin, link.relation, link.said_yes, link.said_no, link.preferred


class Team(RuleBasedStateMachine):
    numbers = count()

    def __init__(self, work_off, folder):
        super().__init__()
        project, number = Project.objects.create(name="Pets"), next(self.numbers)
        roles = "owner", "reviewer", "reviewer"
        self.people = [Person(f"{role}-{number}-{at}", project, role) for at, role in enumerate(roles)]
        self.job, self.folder = SmallJob(self.people[0], work_off), folder
        self.tables, self.target, self.names, self.rulings = deepcopy(SOURCE), dict(TARGET), {}, {}

    def now(self, source):
        return self.names.get(source, source)

    @rule(who=PEOPLE, source=SOURCES, column=TARGETS, verdict=VERDICTS, sure=st.sampled_from([0.6, 0.97]))
    def answer(self, who, source, column, verdict, sure):
        self.job.answer(self.people[who], self.now(source), column, verdict, confidence=sure)

    @rule(who=PEOPLE, source=SOURCES, column=TARGETS, relation=st.sampled_from(RELATIONS))
    def relate(self, who, source, column, relation):
        self.job.answer(self.people[who], self.now(source), column, relation=relation)

    @rule(who=PEOPLE, source=SOURCES)
    def no_match(self, who, source):
        self.job.answer(self.people[who], self.now(source))

    @rule(who=st.integers(1, 2), source=SOURCES, column=TARGETS, verdict=VERDICTS)
    def answer_in_the_grid(self, who, source, column, verdict):
        assert self.job.step(verdict, (self.now(source), column), person=self.people[who]).status_code == 200

    @rule(who=PEOPLE)
    def undo(self, who):
        if self.people[who].page("review").context["last"]:
            self.people[who].undo()

    @rule(action=st.sampled_from(["yes", "no", "no_match"]))
    def bulk(self, action):
        owner, query = self.job.owner, SIDES | {"q": "keepers/"}
        offer = owner.page("bulk", **query).context["signed"]
        owner.post(
            owner.url("bulk"), {"offer": offer, "action": action, "confidence": 0.8}, query_params=query
        )

    @rule(source=SOURCES, column=TARGETS, conclusion=st.sampled_from(["match", "no match"]))
    def make_rule(self, source, column, conclusion):
        self.job.make_rule(self.now(source), column, conclusion, one_path=self.now(source), other_name=column)

    @rule(source=SOURCES, column=TARGETS, action=st.sampled_from(["yes", "no", "undo"]))
    def ruling(self, source, column, action):
        if self.job.project.links.filter(**pair(self.now(source), column)._asdict()).exists():
            self.job.rule(self.now(source), column, action)
            self.rulings[source, column] = action

    @rule(source=SOURCES, column=TARGETS)
    def choose(self, source, column):
        if self.job.project.links.filter(accepted=True, **pair(self.now(source), column)._asdict()).exists():
            self.job.step("prefer", (self.now(source), column))
            assert self.job.exported()[self.now(source), column]["preferred"]

    @rule(extension=st.sampled_from([".csv", ".json", ".sssom.tsv", ".rdf"]))
    def import_own_export(self, extension):
        def by_people():
            return {names for names, row in self.job.exported().items() if row["said_yes"]}

        before, file = by_people(), self.job.owner.page("export", format=extension).content
        if self.job.project.links.filter(accepted=True).exists():
            self.job.bring(file, name=f"m{extension}")
            assert by_people() == before

    @rule(source=SOURCES)
    def rename(self, source):
        table, old = self.now(source).split("/")
        said = {
            names[1]: row["said_yes"]
            for names, row in self.job.exported().items()
            if names[0] == self.now(source)
        }
        self.tables[table] = {
            f"{old}_2" if name == old else name: type for name, type in self.tables[table].items()
        }
        assert self.job.adopt("vet", self.tables) == {self.now(source): f"{table}/{old}_2"}
        self.names[source] = f"{table}/{old}_2"
        self.job.learn()
        after = self.job.exported()
        assert all(after[self.now(source), column]["said_yes"] == who for column, who in said.items() if who)

    @rule()
    def add_target_column(self):
        name = f"mobile_{len(self.target)}"
        self.target[name] = "text"
        self.job.adopt("hub", {"animal": self.target})
        self.job.learn()
        assert not any(row["said_no"] for (_, column), row in self.job.exported().items() if column == name)

    @invariant()
    def all_agree(self):
        job, foreseen = self.job, self.job.states()
        job.learn()
        resolution = Replay(job.project).whole()
        rows = [row_of(job.project, link) for link in resolution.links]
        assert {row["key"]: row for row in job.project.links.values(*rows[0])} == {
            row["key"]: row for row in rows
        }
        links = {link.pair: link for link in resolution.links if link.target_element}
        accepted = {each: link for each, link in links.items() if link.accepted}
        filled = {slot for each in accepted for slot in each.slots}
        no_matches = {link.pair for link in resolution.links if not link.target_element} - filled
        for (source, column), action in self.rulings.items():
            link = links.get(pair(self.now(source), column))
            assert (
                (link.accepted == (action == "yes"))
                if action != "undo"
                else not link or link.origin != "owner"
            )
        self.check_browse(foreseen, links, no_matches)
        self.check_settle(links, resolution.conflicts)
        feeds = [line.feed for lines in job.covered("all").values() for line in lines if line.feed]
        assert {feed.link.pair: facts(feed.link) for feed in feeds} == {
            each: facts(links[each]) for each in accepted if "/" in each.target_element
        }
        self.check_overview(accepted, no_matches)
        self.check_exports(
            {each: link for each, link in links.items() if link.accepted or link.turned_down}, no_matches
        )
        self.check_views(feeds)

    def check_browse(self, foreseen, links, no_matches):
        for id, status in self.job.states().items():
            own = [link for link in links.values() if link.source_element == id]
            assert set(status.confirmed) == {
                link.target_element for link in own if link.accepted and link.by_people
            }
            assert set(status.partners) == {link.target_element for link in own if link.accepted}
            assert (status.state == "no-match") == (pair(id) in no_matches)
            contested = {
                link.target_element for link in own if link.said_yes and link.said_no and link.disputed
            }
            assert set(foreseen[id].confirmed) - contested == set(status.confirmed) - contested

    def check_overview(self, accepted, no_matches):
        states = Counter()
        for id in (f"{table}/{name}" for table, columns in self.tables.items() for name in columns):
            own = [
                link.by_people and not link.disputed
                for link in accepted.values()
                if link.source_element == id
            ]
            unlinked = "no-match" if pair(id) in no_matches else "unmapped"
            states["confirmed" if own and all(own) else "proposed" if own else unlinked] += 1
        assert self.job.owner.page("overview").context["total"].counts == states

    def check_settle(self, links, conflicts):
        def listed(kind):
            return {frozenset(link.pair for link in case) for case in self.job.cases(kind)}

        assert listed("disagreements") == {frozenset([each]) for each, link in links.items() if link.disputed}
        assert listed("rulings") == {
            frozenset([each]) for each, link in links.items() if link.origin == "owner"
        }
        assert listed("conflicts") == {frozenset(conflict.pairs) for conflict in conflicts}

    def check_exports(self, decided, no_matches):
        owner, schemas = self.job.owner, catalogue.load_all(self.job.project)
        for extension in ".csv", ".json", ".sssom.tsv", ".rdf":
            path = self.folder / f"m{extension}"
            path.write_bytes(owner.page("export", scope="decided", format=extension).content)
            found = read_mapping(path, schemas)
            assert {each.slot for each in found.no_matches} == no_matches
            assert {link.pair for link in found.links} == decided.keys()
            for link in found.links:
                resolved = decided[link.pair]
                assert facts(link) == (
                    *facts(resolved)[:2],
                    resolved.relation if link.accepted else "exact",
                    *facts(resolved)[3:],
                )
        book = load_workbook(io.BytesIO(owner.page("export", format=".xlsx").content))
        sheets = [name for name in ("Links", "Rejected") if name in book]
        rows = {row[:4]: name == "Links" for name in sheets for row in list(book[name].values)[1:]}
        assert rows == {each: link.accepted for each, link in decided.items()}

    def check_views(self, feeds):
        first = [feed.link for feed in feeds if feed.link == (feed.rivals or [feed.link])[0]]
        wanted = {
            (*link.source_element.split("/"), link.target_element.split("/")[1])
            for link in first
            if "/" in link.source_element and "/" in link.target_element
        }
        views = self.job.owner.get(self.job.owner.url("export"), {"format": ".sql"}).text
        assert set(re.findall(r'"(\w+)"\."(\w+)" AS "(\w+)"', views)) == wanted


def test_all_pages_and_exports_agree_after_every_step(db, work_off, tmp_path):
    run_state_machine_as_test(
        lambda: Team(work_off, tmp_path),
        settings=settings(
            max_examples=6,
            stateful_step_count=20,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        ),
    )
