#pragma once

// Winograd's minimal filtering: a tile of 6 outputs of a 7-tap convolution from 14 products, in place of 42.
//
// The kernel is taken as a polynomial and evaluated at 0, infinity and five pairs of opposite nodes. Real nodes alone
// would need 12 products, but would raise the noise of rounding by over 25 dB. With four on the unit circle, where a
// node and its conjugate together cost three real products, it rises by 6 dB.

#include <array>
#include <complex>

namespace quaver::cpu::winograd {

constexpr int taps = 7;
constexpr int outputs = 6;
constexpr int inputs = taps + outputs - 1;
constexpr int products = 14;

// Each output gains its share of (the weighted sum of the taps) * (the weighted sum of the inputs).
struct Product {
  std::array<float, taps> of_taps{};
  std::array<float, inputs> of_inputs{};
  std::array<float, outputs> shares{};
};

// Products 0 and 1 are for 0 and infinity. Each later pair differs only in the signs of its odd terms.
inline std::array<Product, products> derive() {
  using Complex = std::complex<double>;
  const Complex turn(0.35, 0.94);
  const std::array<Complex, inputs - 1> nodes{0, 1, -1, 1.6, -1.6, 0.625, -0.625, turn, -turn, conj(turn), -conj(turn)};
  // Zero at every node but `spared`, where it is 1.
  const auto polynomial = [&](Complex spared) {
    std::array<Complex, inputs> terms{1};
    for (const Complex node : nodes) {
      if (node == spared) continue;
      for (int i = inputs - 1; i >= 0; --i) terms[i] = ((i > 0 ? terms[i - 1] : 0) - node * terms[i]) / (spared - node);
    }
    return terms;
  };
  const auto at = [&](Complex node, Complex phase = 1, double weight = 1) {
    Product product;
    const auto terms = polynomial(node);
    for (int i = 0; i < inputs; ++i) product.of_inputs[i] = static_cast<float>(weight * (phase * terms[i]).real());
    for (int i = 0; i < taps; ++i, phase *= node) {
      product.of_taps[i] = static_cast<float>(phase.real());
      if (i < outputs) product.shares[i] = product.of_taps[i];
    }
    return product;
  };

  std::array<Product, products> table{at(0)};
  // Infinity's polynomial is zero at every node and leads with 1, which makes it a multiple of x times that of 0.
  table[1].of_taps.back() = table[1].shares.back() = 1;
  for (int i = 1; i < inputs; ++i) table[1].of_inputs[i] = table[0].of_inputs[i - 1] / table[0].of_inputs[inputs - 2];
  int next = 2;
  for (int i = 1; i <= 6; ++i) table[next++] = at(nodes[i]);
  // Over the cube roots of unity r, the sum of Re(ra) Re(rb) Re(rc) is 3/8 of abc plus its conjugate.
  for (const Complex root : {Complex(1), Complex(-0.5, 0.8660254037844386), Complex(-0.5, -0.8660254037844386)}) {
    for (const Complex node : {turn, -turn}) table[next++] = at(node, root, 8.0 / 3);
  }
  return table;
}

inline const std::array<Product, products> table = derive();

}  // namespace quaver::cpu::winograd
