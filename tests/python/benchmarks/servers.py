"""What differs between the two servers. Each gets the fastest form that its driver documents."""

from decimal import Decimal

import asyncpg
import inkwell
import inkwell.aio
import psycopg
import sqlalchemy as sa
from sqlalchemy import orm


class Base(orm.DeclarativeBase):
    pass


class Price(Base):
    __tablename__ = "price"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True, autoincrement=False)
    symbol: orm.Mapped[str]
    close: orm.Mapped[Decimal] = orm.mapped_column(sa.Numeric(12, 2))
    volume: orm.Mapped[int]


class Note(Base):
    __tablename__ = "note"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    body: orm.Mapped[str]


Price.__table__.to_metadata(Base.metadata, name="loaded")


def make_prices(count):
    return [
        (i, f"S{i % 500}", Decimal(500 + i * 37 % 75_000).scaleb(-2), i % 5000)
        for i in range(1, count + 1)
    ]


class Server:
    def create_tables(self, prices):
        Base.metadata.create_all(self.engine)
        self.load("price", make_prices(prices))
        self.connect(autocommit=True).execute(self.after_load)


class Inkwell(Server):
    mark = "?"
    after_load = "ANALYZE"
    empty = "DELETE FROM loaded"

    def __init__(self, address):
        self.address = address
        self.engine = sa.create_engine(f"inkwell:///{address.removeprefix('unix:')}")

    def connect(self, autocommit=False):
        return inkwell.connect(self.address, autocommit=autocommit)

    async def connect_async(self):
        return await inkwell.aio.connect(self.address, autocommit=True)

    def load(self, table, rows):
        with self.connect() as db:
            db.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", rows)


class Postgres(Server):
    mark = "%s"
    after_load = "VACUUM ANALYZE"
    empty = "TRUNCATE loaded"

    def __init__(self, directory):
        assert psycopg.pq.__impl__ == "c"
        self.directory = directory
        self.settings = {"host": directory, "user": "postgres", "client_encoding": "utf8"}
        self.engine = sa.create_engine("postgresql+psycopg://", connect_args=self.settings)

    def connect(self, autocommit=False):
        return psycopg.connect(**self.settings, autocommit=autocommit, prepare_threshold=0)

    async def connect_async(self):
        return await asyncpg.connect(host=self.directory, user="postgres")

    def load(self, table, rows):
        with self.connect() as db, db.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
