#include "shared/wide.h"

const uint64_t powers_of_ten[20] = {1,
                                    10,
                                    100,
                                    1000,
                                    10000,
                                    100000,
                                    1000000,
                                    10000000,
                                    100000000,
                                    1000000000,
                                    10000000000,
                                    100000000000,
                                    1000000000000,
                                    10000000000000,
                                    100000000000000,
                                    1000000000000000,
                                    10000000000000000,
                                    100000000000000000,
                                    1000000000000000000,
                                    10000000000000000000U};

uint32_t wide_divide(Wide *value, uint32_t divisor)
{
    uint64_t upper = value->high % divisor << 32 | value->low >> 32;
    uint64_t lower = upper % divisor << 32 | (uint32_t)value->low;
    *value = (Wide){upper / divisor << 32 | lower / divisor, value->high / divisor};
    return (uint32_t)(lower % divisor);
}

Wide wide_power_of_ten(unsigned exponent)
{
    if (exponent <= 19)
        return (Wide){powers_of_ten[exponent], 0};
    return wide_product(powers_of_ten[19], powers_of_ten[exponent - 19]);
}

unsigned wide_digit_count(Wide value)
{
    value.low |= 1;
    unsigned bits = (unsigned)(value.high ? 128 - __builtin_clzll(value.high) : 64 - __builtin_clzll(value.low));
    unsigned estimate = bits * 1233 >> 12; /* log10(2) */
    return estimate + !wide_less(value, wide_power_of_ten(estimate));
}
