"""Django's sessions in the database, read in plain SQL, since every answer needs one."""

from django.contrib.sessions.backends import db
from django.db import connection
from django.utils import timezone

LIVE = "SELECT session_data FROM django_session WHERE session_key = %s AND expire_date > %s"


class SessionStore(db.SessionStore):
    """Its name is part of the signature of stored sessions."""

    def load(self) -> dict:
        with connection.cursor() as cursor:
            cursor.execute(LIVE, [self.session_key, connection.ops.adapt_datetimefield_value(timezone.now())])
            row = cursor.fetchone()
        return self.decode(row[0]) if row else super().load()
