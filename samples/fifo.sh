#!/bin/sh
# A producer writes into a named pipe, which wring reads once for two outputs.
set -eu
mkfifo feed
trap 'rm feed' EXIT
gunzip -c sales.csv.gz >feed &

wring '
view sales = read "feed"
sales | where amount > 240 | keep order, key, amount | write "large.csv"
sales | summarise orders = count() by region'

# A pipe cannot tell a producer that failed from one that finished, so ask the producer.
wait $!
