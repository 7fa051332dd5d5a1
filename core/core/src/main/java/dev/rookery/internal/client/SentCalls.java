package dev.rookery.internal.client;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A session's calls that have a number and no outcome, in the order of their numbers. Numbers are consecutive, so a
 * call is found by its distance from the latest. Only calls that have stayed open while the gaps around them were
 * closed need a search. The arrays are at most four times as long as the most calls that were ever open.
 */
final class SentCalls {
    private static final int INITIAL_CAPACITY = 64;

    /** From {@link #head} to {@link #tail}; null where a call has ended. */
    private @Nullable Call[] calls = new Call[INITIAL_CAPACITY];

    /** Ascending from {@link #head} to {@link #tail}, also where a call has ended. */
    private long[] numbers = new long[INITIAL_CAPACITY];

    private int head;
    private int tail;
    private int size;
    private long lastNumber;

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Gives the call the next number, and returns that. */
    long add(Call call) {
        if (tail == calls.length) {
            makeRoom();
        }
        calls[tail] = call;
        numbers[tail++] = ++lastNumber;
        size++;
        return lastNumber;
    }

    /** Removes and returns the call with this number, or returns null if there is none. */
    @Nullable
    Call remove(long number) {
        int index = indexOf(number);
        Call call = index < 0 ? null : calls[index];
        if (call != null) {
            calls[index] = null;
            size--;
            while (head < tail && calls[head] == null) {
                head++;
            }
        }
        return call;
    }

    /** Visits the calls in order. The visitor must not add or remove any. */
    void forEach(ObjLongConsumer<Call> visitor) {
        // The visitor may ask for numbers, which moves calls only if there are gaps.
        closeGapsBefore(tail);
        for (int i = head; i < tail; i++) {
            Call call = calls[i];
            if (call != null) {
                visitor.accept(call, numbers[i]);
            }
        }
    }

    /** The numbers of the matching calls, in ascending order. */
    List<Long> numbersOf(Predicate<Call> which) {
        List<Long> chosen = new ArrayList<>();
        forEach((call, number) -> {
            if (which.test(call)) {
                chosen.add(number);
            }
        });
        return chosen;
    }

    /** Removes and returns all calls, in order. */
    List<Call> removeAll() {
        List<Call> all = new ArrayList<>(size);
        forEach((call, number) -> all.add(call));
        Arrays.fill(calls, head, tail, null);
        head = tail;
        size = 0;
        return all;
    }

    /** The calls' numbers that are lower than the limit, in ascending order. */
    List<Long> numbersBelow(long limit) {
        int end = head;
        while (end < tail && numbers[end] < limit) {
            end++;
        }
        if (end == head) {
            return List.of();
        }
        // The gaps are closed, so that a call that stays open does not make each later scan longer.
        closeGapsBefore(end);
        return Arrays.stream(numbers, head, end).boxed().toList();
    }

    private int indexOf(long number) {
        long guess = tail - 1 - (lastNumber - number);
        return guess >= head && guess < tail && numbers[(int) guess] == number
                ? (int) guess
                : Arrays.binarySearch(numbers, head, tail, number);
    }

    private void closeGapsBefore(int end) {
        int to = end;
        for (int from = end - 1; from >= head; from--) {
            Call call = calls[from];
            if (call != null) {
                calls[from] = null;
                calls[--to] = call;
                numbers[to] = numbers[from];
            }
        }
        head = to;
    }

    private void makeRoom() {
        closeGapsBefore(tail);
        int capacity = size > calls.length / 2 ? 2 * calls.length : calls.length;
        calls = Arrays.copyOfRange(calls, head, head + capacity);
        long[] moved = capacity == numbers.length ? numbers : new long[capacity];
        System.arraycopy(numbers, head, moved, 0, size);
        numbers = moved;
        head = 0;
        tail = size;
    }
}
