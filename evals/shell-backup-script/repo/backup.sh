mkdir -p $2
for file in $(find $1 -name *.txt); do
    cp $file $2
done
