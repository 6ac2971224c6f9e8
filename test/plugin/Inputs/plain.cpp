struct Base {
  virtual ~Base();
  virtual int get() const = 0;
};

template <typename T> struct Holder : Base {
  explicit Holder(T Value) : Value(Value) {}
  int get() const override { return Value; }
  T Value;
};

void use(const Base &);
Base *Global = new Holder<short>(3);

int attempt(int N) {
  try {
    for (int I = 0; I < N; ++I)
      [&] { use(Holder<int>(I)); }();
  } catch (int Code) {
    return Code;
  }
  return 0;
}
