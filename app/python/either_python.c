// The entry of the wheel's module for Linux, which holds bindings for Python 3.11 and for the stable ABI of later ones.
extern const unsigned long Py_Version;
void* start_bindings_311(void);
void* start_bindings(void);

__attribute__((visibility("default"))) void* PyInit__core(void) {
  return Py_Version < 0x030C0000 ? start_bindings_311() : start_bindings();
}
