% Two least-squares solvers behind the protocol of `lsqproof audit --command`:
%
%   lsqproof audit --command "octave-cli solve.m backslash"
%   lsqproof audit --command "octave-cli solve.m normal"

solvers.backslash = @(A, b) A \ b;
solvers.normal = @(A, b) (A' * A) \ A' * b;
solve = solvers.(argv(){end});

while true
  shape = fscanf(stdin, "%d", 2);
  if numel(shape) < 2
    break;
  end
  table = fscanf(stdin, "%f", [shape(2) + 1, shape(1)])';
  try
    lastwarn("");
    coefficients = solve(table(:, 1:end - 1), table(:, end));
    if ! isempty(lastwarn())
      printf("warning %s\n", lastwarn());
    end
    printf("%.17g ", coefficients);
    printf("\n");
  catch failure
    printf("error %s\n", failure.message);
  end
  fflush(stdout);
end
