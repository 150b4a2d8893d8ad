import argparse
import sys
from collections import Counter

parser = argparse.ArgumentParser()
parser.add_argument("--top", type=int)
args = parser.parse_args()
rows = sorted(Counter(sys.stdin.read().lower().split()).items())
if args.top is not None:
    rows = sorted(rows, key=lambda row: -row[1])[: args.top]
for word, times in rows:
    print(word, times)
