# Unpacks the sources that the two compilers compile, and lists a small part (asm) and the whole (all).
tar -xzf /usr/src/bsh-src/bsh.tar.gz
find . -path '*/src/bsh/org/*.java' | sort > asm.list
find . -path '*/src/bsh/*.java' | grep -v -e /servlet/ -e /util/ -e /Console.java | sort > all.list
