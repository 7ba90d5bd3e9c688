"""What an error from a store means: whether to try again, and what to tell the user."""

import re

from clustrum.base.secrets import conceal

# A database gives these as it gives an outage: as an error of the connection, with no code.
_TURNED_AWAY = re.compile("authentication failed|no password|does not exist|pg_hba|Access denied|Unknown database")
# The classes of requests, SQLAlchemy and botocore share no base, and botocore may not be installed.
_OUTAGE = re.compile("Connection|Timeout|ChunkedEncoding|OperationalError|InterfaceError")
_BUSY = (408, 429, 502, 503, 504)  # not 500, which a server gives for what will always fail
_RETRIED = re.compile(r"too many (\d+) error responses")  # how urllib3 passes these on
_DRIVERS = {"psycopg": "'psycopg[binary]'", "psycopg2": "psycopg2-binary", "MySQLdb": "mysqlclient"}


def http_status(error: BaseException) -> int | None:
    """Return the status with which a server answered. MLflow gives 500 for no answer too."""
    if hasattr(error, "get_http_status_code"):
        return error.get_http_status_code()
    return getattr(getattr(error, "response", None), "status_code", None)


def may_pass(error: BaseException) -> bool:
    """Say whether the same call could succeed later."""
    if _TURNED_AWAY.search(str(error)):
        return False
    if retried := _RETRIED.search(str(error)):
        return int(retried[1]) in _BUSY
    is_outage = http_status(error) in _BUSY or any(_OUTAGE.search(kind.__name__) for kind in type(error).__mro__)
    return is_outage or (error.__context__ is not None and may_pass(error.__context__))


def explained(error: BaseException) -> str:
    """Return the cause in a sentence or two, with the mend if one is known."""
    if isinstance(error, ModuleNotFoundError):
        return f"Its driver is not installed. Run: pip install {_DRIVERS.get(str(error.name), error.name)}"
    if http_status(error) == 401:
        return "The server wants an account. Set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD to a valid one."
    while may_pass(error) and error.__context__ is not None:  # the first says "Connection refused", the last a page
        error = error.__context__
    cause = conceal(str(error)).strip().partition("\n")[0][:300] or type(error).__name__
    return cause.rstrip(".") + "."
