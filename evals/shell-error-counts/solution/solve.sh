awk '$2 == "ERROR" { n[$3]++ } END { for (s in n) print s, n[s] }' logs/* | sort -k2,2nr > report.txt
