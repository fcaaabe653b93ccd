"""ODBC's C interface through ctypes. `statement.Fetch()` calls SQLFetch with the handle first.

A call that fails raises OdbcError; any other returns its code. The SQLSTATEs of the last call are in `states`.
"""

import ctypes as c
from contextlib import contextmanager

from tests.driver.constants import SQL
from tests.support.paths import DRIVER

LEN = c.c_ssize_t
PUSHED_DOWN, AS_OF = 0x4A00, 0x4A01  # the driver's own statement attributes


def structure(**fields):
    members = {
        "_fields_": list(fields.items()),
        "value": property(lambda self: tuple(getattr(self, f) for f in fields)),
    }
    return type("Structure", (c.Structure,), members)


U16, U32 = c.c_uint16, c.c_uint32
Date = structure(year=c.c_int16, month=U16, day=U16)
Time = structure(hour=U16, minute=U16, second=U16)
Timestamp = structure(year=c.c_int16, month=U16, day=U16, hour=U16, minute=U16, second=U16, fraction=U32)
Interval = structure(kind=c.c_int, sign=c.c_int16, first=U32, second=U32, third=U32, fourth=U32, fraction=U32)
Guid = structure(first=U32, second=U16, third=U16, tail=c.c_uint64)


class Numeric(c.LittleEndianStructure):
    _pack_ = 1
    _fields_ = [
        ("precision", c.c_uint8),
        ("scale", c.c_int8),
        ("sign", c.c_uint8),
        ("low", c.c_uint64),
        ("high", c.c_uint64),
    ]

    @property
    def value(self):
        return self.precision, self.scale, self.sign, self.high << 64 | self.low


FIXED_TYPES = {
    SQL.C_BIT: c.c_uint8,
    SQL.C_STINYINT: c.c_int8,
    SQL.C_UTINYINT: c.c_uint8,
    SQL.C_SSHORT: c.c_int16,
    SQL.C_USHORT: U16,
    SQL.C_SLONG: c.c_int32,
    SQL.C_ULONG: U32,
    SQL.C_SBIGINT: c.c_int64,
    SQL.C_UBIGINT: c.c_uint64,
    SQL.C_FLOAT: c.c_float,
    SQL.C_DOUBLE: c.c_double,
    SQL.C_NUMERIC: Numeric,
    SQL.C_TYPE_DATE: Date,
    SQL.C_TYPE_TIME: Time,
    SQL.C_TYPE_TIMESTAMP: Timestamp,
    SQL.C_GUID: Guid,
    **dict.fromkeys(range(SQL.C_INTERVAL_YEAR, SQL.C_INTERVAL_MINUTE_TO_SECOND + 1), Interval),
}


class OdbcError(Exception):
    """Its arguments are the first SQLSTATE and its message."""


@contextmanager
def fails(sqlstate):
    try:
        yield
    except OdbcError as error:
        assert error.args[0] == sqlstate, error
    else:
        raise AssertionError(f"expected {sqlstate}")


def wide(text):
    return (text + "\0").encode("utf-16-le", "surrogatepass")


def buffer(size):
    """Filled with a mark, so that a missing terminator shows."""
    return c.create_string_buffer(b"\xaa" * size, size)


def as_argument(value):
    if isinstance(value, Handle):
        return value.pointer
    if isinstance(value, int):
        return LEN(value)
    if isinstance(value, str):
        return value.encode()
    return value if value is None or isinstance(value, bytes) else c.byref(value)


def call(library, name, *arguments):
    function = getattr(library, f"SQL{name}")
    function.restype = c.c_short
    return function(*map(as_argument, arguments))


class Handle:
    def __init__(self, library, kind, parent=None, pointer=None):
        self.library, self.kind, self.states = library, kind, []
        self.pointer = pointer or c.c_void_p()
        self.kept = []  # buffers that the driver still points to
        if parent:
            parent.check(call(library, "AllocHandle", kind, parent, self.pointer))
        elif not pointer:
            call(library, "AllocHandle", kind, None, self.pointer)

    def __getattr__(self, name):
        return lambda *arguments: self.check(call(self.library, name, self, *arguments))

    def diagnostics(self):
        records, state, message = [], buffer(12), buffer(4096)
        length = c.c_short()
        while (
            call(self.library, "GetDiagRecW", self.kind, self, len(records) + 1, state, None, message, 2048, length)
            == 0
        ):
            records.append((state.raw[:10].decode("utf-16-le"), message.raw[: 2 * length.value].decode("utf-16-le")))
        return records

    def diagnostic_field(self, record, field, ctype=LEN):
        value = ctype()
        assert call(self.library, "GetDiagField", self.kind, self, record, field, value, c.sizeof(value), None) == 0
        return value.value

    def check(self, code):
        records = self.diagnostics() if code in (SQL.ERROR, SQL.SUCCESS_WITH_INFO) else []
        self.states = [state for state, _ in records]
        if code < 0:
            raise OdbcError(*(records[0] if records else (code, "no diagnostics")))
        return code

    def free(self):
        self.check(call(self.library, "FreeHandle", self.kind, self))

    def read(self, function, *arguments, ctype=LEN):
        """For the calls that end with a buffer, its size and a place for the length."""
        value = ctype()
        getattr(self, function)(*arguments, value, c.sizeof(value), None)
        return value.value


TEXT = c.c_char * 1024


class Connection(Handle):
    """Not yet connected. `direct` loads the driver without unixODBC, which answers many bad calls itself."""

    def __init__(self, version=SQL.OV_ODBC3, direct=False):
        library = c.CDLL(str(DRIVER) if direct else "libodbc.so.2")
        self.environment = Handle(library, SQL.HANDLE_ENV)
        self.environment.SetEnvAttr(SQL.ATTR_ODBC_VERSION, version, 0)
        super().__init__(library, SQL.HANDLE_DBC, self.environment)

    def open(self, text):
        """Returns the completed connection string."""
        completed, length = buffer(4096), c.c_short()
        self.DriverConnectW(None, wide(text), SQL.NTS, completed, 2048, length, SQL.DRIVER_NOPROMPT)
        return completed.raw[: 2 * length.value].decode("utf-16-le")

    def end(self, completion):
        self.check(call(self.library, "EndTran", self.kind, self, completion))

    def close(self):
        call(self.library, "EndTran", self.kind, self, SQL.ROLLBACK)
        call(self.library, "Disconnect", self)
        self.free()
        self.environment.free()

    def statement(self):
        return Statement(self.library, SQL.HANDLE_STMT, self)

    def rows(self, sql):
        statement = self.statement()
        try:
            return statement.run(sql).rows()
        finally:
            statement.free()

    def info(self, kind, ctype=TEXT):
        value = self.read("GetInfo", kind, ctype=ctype)
        return value.decode() if ctype is TEXT else value


class Statement(Handle):
    def run(self, sql):
        self.FreeStmt(SQL.CLOSE)
        self.ExecDirectW(wide(sql), SQL.NTS)
        return self

    def first_row(self, sql):
        assert self.run(sql).Fetch() == SQL.SUCCESS
        return self

    def set(self, **attributes):
        for name, value in attributes.items():
            self.kept.append(value)
            self.SetStmtAttr(getattr(SQL, f"ATTR_{name}"), value, 0)

    def descriptor(self, attribute):
        return Handle(self.library, SQL.HANDLE_DESC, pointer=c.c_void_p(self.read("GetStmtAttr", attribute)))

    def provenance(self):
        return self.read("GetStmtAttr", PUSHED_DOWN), self.read("GetStmtAttr", AS_OF)

    def result(self, function, ctype=c.c_short):
        value = ctype()
        getattr(self, function)(value)
        return value.value

    def get(self, column, c_type=SQL.C_WCHAR, size=8192, shape=None):
        """One call of SQLGetData: a number, a tuple of a structure's members, text, bytes or None."""
        fixed = shape or FIXED_TYPES.get(c_type)
        data, length = fixed() if fixed else buffer(size), LEN()
        self.GetData(column, c_type, data, size, length)
        self.length = length.value
        if length.value == SQL.NULL_DATA:
            return None
        if fixed:
            assert length.value == c.sizeof(data)
            return data.value
        if c_type == SQL.C_BINARY:
            return data.raw[: length.value]
        text = data.raw.decode("utf-16-le" if c_type == SQL.C_WCHAR else "utf-8", "replace")
        return text[: text.index("\0")]

    def rows(self):
        """The rest of the result, as text."""
        count, found = self.result("NumResultCols"), []
        while count and self.Fetch() != SQL.NO_DATA:
            found.append(tuple(self.get(column + 1) for column in range(count)))
        return found

    def describe(self, column):
        """Name, type, size, digits and nullability."""
        name, facts = TEXT(), (c.c_short(), LEN(), c.c_short(), c.c_short())
        self.DescribeCol(column, name, len(name), None, *facts)
        return name.value.decode(), *(fact.value for fact in facts)

    def attribute(self, column, field, text=False):
        words, number = TEXT(), LEN(-0x5555555555555555)
        self.ColAttribute(column, field, words, len(words), None, number)
        return words.value.decode() if text else number.value

    def catalog(self, function, *arguments):
        """Text arguments get their lengths. Returns a dictionary for each row."""
        flat = []
        for argument in arguments:
            flat += (
                [argument] if isinstance(argument, int) else [argument and wide(argument), SQL.NTS if argument else 0]
            )
        self.FreeStmt(SQL.CLOSE)
        getattr(self, f"{function}W")(*(wide("") if part == "" else part for part in flat))
        names = [self.describe(column + 1)[0] for column in range(self.result("NumResultCols"))]
        return [dict(zip(names, row)) for row in self.rows()]

    def bind(self, number, c_type, sql_type, data, indicator=None, size=0, digits=0, capacity=0):
        self.kept += [data, indicator]
        self.BindParameter(number, SQL.PARAM_INPUT, c_type, sql_type, size, digits, data, capacity, indicator)

    def bind_column(self, number, c_type, data, capacity=0, indicator=None):
        self.kept += [data, indicator]
        self.BindCol(number, c_type, data, capacity, indicator)
        return data
