"""Plain SQL for what runs with every answer or holds the write lock, where the ORM took most of the time."""

STORED = "SELECT 1 FROM review_decision WHERE reviewer_id = %s AND client_id = %s"
OTHER_STEP_SINCE = """SELECT 1 FROM review_decision
WHERE project_id = %s AND reviewer_id = %s AND revision > %s AND client_id != %s LIMIT 1"""
_STEPS = """WHERE project_id = %s AND reviewer_id = %s
AND action IN ('yes', 'no', 'no_match', 'skip', 'value_yes', 'value_no', 'no_target', 'value_skip')
AND NOT EXISTS (SELECT 1 FROM review_decision later WHERE later.undoes_id = it.id)"""
OWN_STEPS = f"""SELECT revision, key, asked, action, ruling, seen_version FROM review_decision it {_STEPS}
ORDER BY revision, id"""
OWN_ANSWERS = f"{_STEPS} AND action != 'skip' AND key IN {{}} ORDER BY revision, id"
LAST_UNDOABLE = f"{_STEPS} AND NOT ruling ORDER BY revision DESC, id DESC LIMIT 1"
ASSIGNED_TABLES = """WHERE project_id = %s AND role != 'viewer' AND tables != '[]'
AND (SELECT is_active FROM accounts_user WHERE id = it.user_id)"""
ANY_COMMENT = "SELECT 1 FROM review_comment WHERE project_id = %s AND key IN {}"

_QUEUE = """SELECT key, source_slot, target_slot, second_look, priority, source_schema, source_element,
target_schema, target_element FROM projects_storedlink link WHERE project_id = %s"""
OPEN_LINKS = f"{_QUEUE} AND priority > 0 ORDER BY priority DESC, key"
_FILLED = """EXISTS (SELECT 1 FROM projects_storedlink rival JOIN projects_referencelink known
    ON known.project_id = rival.project_id AND known.key = rival.key
    WHERE rival.project_id = link.project_id AND rival.{0} = link.{0})"""
JUDGED_LINKS = f"""{_QUEUE} AND prior BETWEEN 0.15 AND 0.85 AND EXISTS (
    SELECT 1 FROM projects_referencelink known WHERE known.project_id = link.project_id
    AND (known.source_schema, known.target_schema) IN (
        (link.source_schema, link.target_schema), (link.target_schema, link.source_schema))
) AND (
    NOT (SELECT reference_partial FROM projects_project WHERE id = link.project_id)
    OR {_FILLED.format("source_slot")} AND {_FILLED.format("target_slot")}
) ORDER BY key"""
# The keys come as one text: a thread gives up the interpreter for each row that it fetches, and a crowd has thousands.
_HELD = "FROM review_assignment WHERE project_id = %s AND expires > %s"
TAKEN_LINKS = f"SELECT {{joined}}(key || ' ' || next_key, ' ') {_HELD} AND reviewer_id != %s"
OWN_LINK = f"SELECT key {_HELD} AND reviewer_id = %s"
# Until an answer has been learned from, its link's priority does not say whether it needs another.
UNLEARNED_LINKS = """SELECT {joined}(key, ' ') FROM review_decision WHERE project_id = %s AND revision > %s
AND action IN ('yes', 'no', 'value_yes', 'value_no', 'no_target')"""
# One statement, so that the write lock is held for no longer than it runs.
ASSIGN = """INSERT INTO review_assignment (project_id, reviewer_id, key, next_key, expires)
SELECT %s, %s, %s, %s, %s WHERE NOT EXISTS (
    SELECT 1 FROM review_assignment WHERE project_id = %s AND reviewer_id != %s
    AND %s IN (key, next_key) AND expires > %s
) ON CONFLICT (project_id, reviewer_id)
DO UPDATE SET key = excluded.key, next_key = excluded.next_key, expires = excluded.expires RETURNING id"""

_RIVALS = """SELECT rival.id FROM projects_storedlink link, projects_storedlink rival
WHERE link.project_id = %s AND link.key = %s AND rival.project_id = link.project_id AND rival.{0} = link.{0}"""
# A union, since SQLite uses no index for an OR of two columns beside a third.
LINK_AND_RIVALS = f"WHERE id IN ({_RIVALS.format('source_slot')} UNION {_RIVALS.format('target_slot')})"

UPDATE_LINK = "UPDATE projects_storedlink SET {} WHERE id = %s"
DELETE_LINK = "DELETE FROM projects_storedlink WHERE id = %s"
INSERT_LINK = """INSERT INTO projects_storedlink (project_id, {columns}) VALUES {marks}
ON CONFLICT (project_id, key) DO UPDATE SET {settings}"""
INSERT_BATCHES = "INSERT INTO review_mousebatch ({columns}) VALUES {marks} ON CONFLICT DO NOTHING"
