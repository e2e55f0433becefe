prog: main.o libshapes.so
	$(CC) $(LDFLAGS) main.o -L. -lshapes -Wl,-rpath,'$$ORIGIN' $(LDLIBS) -o $@

libshapes.so: shapes.c
	$(CC) $(CFLAGS) $(LDFLAGS) -fPIC -shared $< $(LDLIBS) -o $@
