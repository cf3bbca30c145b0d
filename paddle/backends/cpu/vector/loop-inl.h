// Included by routines.cc, once for each vector level. Runs a fused loop's instructions.

// A function whose operand number kPosition is x. The others are a and b.
template <MapFunction kFunction, int kPosition = 0>
struct Form {};

// Takes the elements through the program, kVectors vectors at a time.
template <int kVectors, class D>
HWY_NOINLINE void RunStrips(D d, std::span<const LoopInstruction> program, const Slot* slots,
                            Range elements) {
  using I = LoopInstruction;
  using enum MapFunction;
  constexpr int64_t kStep = hn::MaxLanes(D());
  hn::Vec<D> x[kVectors];
  const auto set_each = [&](const auto& formula) REFLUID_INLINED {
    Unrolled<kVectors>([&](int v) REFLUID_INLINED { x[v] = formula(x[v], v * kStep); });
  };
  const auto clear = [&]() REFLUID_INLINED {
    Unrolled<kVectors>([&](int v) REFLUID_INLINED { x[v] = hn::Zero(d); });
  };
  clear();

  for (int64_t first = elements.begin; first < elements.end; first += kVectors * kStep) {
    for (const LoopInstruction& instruction : program) {
      const auto address = [&](int operand) REFLUID_INLINED {
        const Slot& slot = slots[instruction.slots[operand]];
        return slot.data + first * slot.stride;
      };
      auto* const a = reinterpret_cast<float*>(address(0));
      const auto apply = [&]<MapFunction kFunction, int kPosition>(Form<kFunction, kPosition>)
                             REFLUID_INLINED {
                               const std::byte* const b = address(1);
                               set_each([&](auto held, int64_t i) REFLUID_INLINED {
                                 const auto own = [&]() REFLUID_INLINED { return held; };
                                 const auto from_a = Loader(d, a, i);
                                 const auto from_b = Loader(d, b, i);
                                 if constexpr (kPosition == 0)
                                   return Apply<kFunction>(d, held, from_a, from_b);
                                 if constexpr (kPosition == 1)
                                   return Apply<kFunction>(d, from_a(), own, from_b);
                                 if constexpr (kPosition == 2)
                                   return Apply<kFunction>(d, from_a(), from_b, own);
                               });
                             };

      // clang-format off
      switch (instruction.action) {
        case I::kNegate:            apply(Form<kNegate>());           break;
        case I::kAbs:               apply(Form<kAbs>());              break;
        case I::kRelu:              apply(Form<kRelu>());             break;
        case I::kSqrt:              apply(Form<kSqrt>());             break;
        case I::kAdd:               apply(Form<kAdd>());              break;
        case I::kSubtract:          apply(Form<kSubtract>());         break;
        case I::kSubtractFrom:      apply(Form<kSubtract, 1>());      break;
        case I::kMultiply:          apply(Form<kMultiply>());         break;
        case I::kDivide:            apply(Form<kDivide>());           break;
        case I::kDivideInto:        apply(Form<kDivide, 1>());        break;
        case I::kMaximum:           apply(Form<kMaximum>());          break;
        case I::kMinimum:           apply(Form<kMinimum>());          break;
        case I::kMultiplyAdd:       apply(Form<kMultiplyAdd>());      break;
        case I::kAddProduct:        apply(Form<kMultiplyAdd, 2>());   break;
        case I::kTakeWherePositive: apply(Form<kWherePositive>());    break;
        case I::kKeepWherePositive: apply(Form<kWherePositive, 1>()); break;
        // clang-format on
        case I::kKeepWhere:
          set_each([&, b = address(1)](auto held, int64_t i) REFLUID_INLINED {
            return hn::IfThenElse(LoadBytesAsMask(d, a, i), held, Loader(d, b, i)());
          });
          break;
        case I::kLoad:
          set_each([&](auto, int64_t i) REFLUID_INLINED { return hn::LoadU(d, a + i); });
          break;
        case I::kStore:
          Unrolled<kVectors>([&](int v) REFLUID_INLINED { hn::StoreU(x[v], d, a + v * kStep); });
          break;
        case I::kAddTo:
          Unrolled<kVectors>([&](int v) REFLUID_INLINED {
            hn::StoreU(hn::Add(x[v], hn::LoadU(d, a + v * kStep)), d, a + v * kStep);
          });
          break;
        case I::kCall:
          instruction.routine(a, address(1), address(2), address(3), kVectors * kStep);
          clear();  // So that x need not be saved round the call.
          break;
        default:
          __builtin_unreachable();
      }
    }
  }
}

void RunLoop(std::span<const LoopInstruction> program, const Slot* slots, int64_t count) {
  constexpr int64_t kNarrow = std::min<int64_t>(kLanes<float>, 4);
  const int64_t strips = count - count % (kStripVectors * kLanes<float>);
  const int64_t vectors = count - count % kLanes<float>;
  const int64_t narrow = count - count % kNarrow;
  if (0 < strips) RunStrips<kStripVectors>(hn::ScalableTag<float>(), program, slots, {0, strips});
  if (strips < vectors) RunStrips<1>(hn::ScalableTag<float>(), program, slots, {strips, vectors});
  if (vectors < narrow) RunStrips<1>(hn::CappedTag<float, 4>(), program, slots, {vectors, narrow});
  if (narrow < count) RunStrips<1>(hn::CappedTag<float, 1>(), program, slots, {narrow, count});
}
