// Clamps a signed number to fewer bits.
module saturator #(
  parameter int InBits = 2,
  parameter int OutBits = 1
) (
  input  logic [InBits-1:0]  value_i,
  output logic [OutBits-1:0] value_o
);
  logic negative, fits;

  assign negative = value_i[InBits-1];
  assign fits = value_i[InBits-1:OutBits-1] == {(InBits - OutBits + 1){negative}};
  assign value_o = fits ? value_i[OutBits-1:0] : {negative, {(OutBits - 1){!negative}}};
endmodule
