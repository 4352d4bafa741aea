import asyncio
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import inkwell
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from daemons import ENDLESS
from sqlalchemy import func, orm, select
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine

NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)


class Base(orm.DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    price: orm.Mapped[Decimal] = orm.mapped_column(sa.Numeric(28, 2))
    size: orm.Mapped[int] = orm.mapped_column(default=3)
    at = orm.mapped_column(sa.DateTime(timezone=True), server_default=func.now())
    lines: orm.Mapped[list["Line"]] = orm.relationship()


class Line(Base):
    __tablename__ = "lines"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    order_id = orm.mapped_column(sa.ForeignKey("orders.id", ondelete="CASCADE"))


@pytest.fixture
def engine(daemon):
    made = sa.create_engine(daemon.url)
    Base.metadata.create_all(made)
    with orm.Session(made) as session, session.begin():
        for hours, price in enumerate(["9.10", "12345678901234567890.10", "10"]):
            at = (NOON + timedelta(hours=hours)).astimezone(timezone(timedelta(hours=-4 * hours)))
            session.add(Order(price=Decimal(price), at=at, lines=[Line()]))
    return made


@pytest.mark.parametrize(
    "query, expected",
    [
        (select(Order.price).order_by(Order.price), ["9.10", "10.00", "12345678901234567890.10"]),
        (select(func.sum(Order.price * Order.size)), ["37037036703703703727.60"]),
        (select(-Order.price + 1 + Decimal("0.01")).where(Order.price < 10), ["-8.09"]),
        (select(Order.price / 4).where(Order.price == Decimal("9.1")), ["2.2750000000000000"]),
        (select(func.round(func.avg(Order.price), 1)).where(Order.price <= 10.0), ["9.6"]),
        (select(Order.price * 0.5).where(Order.id == 3), ["5.00"]),
        (select(Order.id).group_by(Order.id).order_by(func.max(Order.price)), ["1", "3", "2"]),
        (select(func.min(Order.price).over(order_by=Order.id)).limit(1), ["9.10"]),
        (select(func.coalesce(func.sum(Order.price), 0)).where(Order.id > 9), ["0.00"]),
        (select(Order.id).where(Order.at > NOON).order_by(Order.at), ["2", "3"]),
        (select(func.max(Order.at)), ["2027-01-02 06:00:00-08:00"]),
    ],
)
def test_numbers_and_times_are_exact(engine, query, expected):
    with engine.connect() as connection:
        assert [str(value) for value in connection.scalars(query)] == expected


def test_a_time_keeps_its_zone_or_is_refused(engine):
    with orm.Session(engine) as session:
        session.add(order := Order(price=1))
        session.commit()
        assert order.at.utcoffset() == timedelta(0)
        order.at = NOON.replace(tzinfo=None)
        with pytest.raises(sa.exc.StatementError, match="aware"):
            session.commit()


def test_with_for_update_takes_the_writer(daemon, engine):
    impatient = inkwell.connect(daemon.address, timeout=0.5, autocommit=True)
    with orm.Session(engine) as session:
        session.get(Order, 1)
        assert not session.connection().connection.in_transaction
        session.scalars(select(Order).with_for_update()).all()
        with pytest.raises(inkwell.OperationalError, match="TIMED_OUT"):
            impatient.execute("DELETE FROM orders")


def test_a_savepoint_does_not_commit(engine):
    with orm.Session(engine) as session:
        with session.begin_nested():
            session.add(Order(price=1))
        session.rollback()
        assert session.scalar(select(func.count(Order.id))) == 3


def test_a_batch_migration_keeps_child_rows_and_exact_columns(daemon, engine):
    inkwell.connect(daemon.address).run(inkwell.migrate("other", ["CREATE VIEW v AS SELECT 1"]))
    with engine.begin() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, Base.metadata) == []
        with Operations(context).batch_alter_table("orders", recreate="always") as batch:
            batch.drop_column("size")
    with engine.connect() as connection:
        assert connection.scalar(select(func.count(Line.id))) == 3
        assert connection.scalars(select(Order.id).order_by(Order.price)).all() == [1, 3, 2]


def test_a_migration_makes_an_old_numeric_column_exact(engine):
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE old (a NUMERIC(10, 2), b NUMERIC(10, 2))")
        connection.exec_driver_sql("INSERT INTO old VALUES (9.1, 9.1)")
        with Operations(MigrationContext.configure(connection)).batch_alter_table("old") as batch:
            batch.alter_column("a", type_=sa.Numeric(10, 2))
        assert connection.exec_driver_sql("SELECT * FROM old").one() == (Decimal("9.1"), 9.1)


def test_the_same_url_works_with_asyncio(daemon, engine):
    async def main():
        engine = create_async_engine(daemon.url)

        async def add_one():
            async with AsyncSession(engine) as session, session.begin():
                (await session.get(Order, 1, with_for_update=True)).price += Decimal("0.01")

        await asyncio.gather(*(add_one() for _ in range(20)))
        async with engine.connect() as connection:
            many = sa.text(f"{ENDLESS} SELECT i FROM n LIMIT 100000")
            assert len((await connection.execute(many)).all()) == 100_000
            async with connection.stream(sa.text(f"{ENDLESS} SELECT i FROM n")) as endless:
                assert (await endless.fetchmany(70_000))[-1] == (70_000,)
            price = await connection.scalar(select(Order.price).where(Order.id == 1))
        await engine.dispose()
        return price

    assert asyncio.run(main()) == Decimal("9.30")
