#!/usr/bin/env bash
# What run_shipped.sh does on its machine: the manual's steps, and then some accidents.
set -euxo pipefail
trap 'journalctl --no-pager --lines 60' ERR

mkdir /opt/inkwell /etc/inkwell
tar -xzf /inkwell.tar.gz -C /opt/inkwell --strip-components=1
ln -s /opt/inkwell/bin/inkwell /usr/local/bin/
useradd --system --user-group --shell /usr/sbin/nologin inkwell
cp /opt/inkwell/systemd/* /etc/systemd/system/
echo LITESTREAM_REPLICA_URL=file:///var/lib/inkwell/prices/replica >/etc/inkwell/prices.litestream.env
systemctl enable --now inkwell@prices litestream@prices inkwell-backup@prices.timer

export INKWELL_ADDRESS=unix:/run/inkwell/prices/inkwell.sock
inkwell sql "CREATE TABLE t AS SELECT 'kept' AS a"
systemctl reload inkwell@prices
systemctl kill --signal KILL inkwell@prices
inkwell sql --wait "SELECT * FROM t" | grep kept

systemctl start inkwell-backup@prices.service
ls /var/lib/inkwell-backups/prices/inkwell-*.db
inkwell status | grep backup_age_ms

until litestream restore -o "/tmp/$SRANDOM.db" file:///var/lib/inkwell/prices/replica; do sleep 0.2; done

# Without its files the daemon halts, and the watchdog must end it.
halted=$(systemctl show --value --property MainPID inkwell@prices)
systemctl stop litestream@prices
rm /var/lib/inkwell/prices/data.db-shm
tail --pid "$halted" --follow /dev/null
inkwell sql --wait "SELECT * FROM t" | grep kept

systemctl stop inkwell@prices
[[ $(systemctl show --value --property Result inkwell@prices) == success ]]
echo passed
