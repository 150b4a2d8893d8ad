import argparse
import sys
from collections import Counter

parser = argparse.ArgumentParser()
args = parser.parse_args()
rows = sorted(Counter(sys.stdin.read().lower().split()).items())
for word, times in rows:
    print(word, times)
