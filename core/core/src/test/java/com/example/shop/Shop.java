package com.example.shop;

import dev.rookery.Codec;
import dev.rookery.Command;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** An application whose service reaches each of its other classes in another way. */
public final class Shop implements Supplier<StateMachine> {
    @Override
    public StateMachine get() {
        Object proxy =
                Proxy.newProxyInstance(Shop.class.getClassLoader(), new Class<?>[] {Fee.class}, new BehindProxy());
        Injected injected = new Injected();
        injected.fee = new InMutableField();
        injected.byCountry.put("ch", new InConcurrentMap());
        return new Service(List.of(new InList(), (Fee) proxy, injected), new CapturedByHandler(), InLambda.create());
    }

    public static final class Service extends StateMachine {
        private final List<Fee> fees;
        private final IntUnaryOperator rounding;
        final transient Object monitor = monitor();

        Service(List<Fee> fees, Fee captured, IntUnaryOperator rounding) {
            this.fees = fees;
            this.rounding = rounding;
            stores(Order.class);
            on(Buy.class, buy -> captured.of(total(buy)));
        }

        private static Object monitor() {
            try {
                return Class.forName("com.example.shop.Shop$InTransientField", true, Service.class.getClassLoader())
                        .getConstructor()
                        .newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }

        private int total(Buy buy) {
            int tax = ServiceLoader.load(Tax.class).findFirst().orElseThrow().of(buy.cents());
            return rounding.applyAsInt(Helper.price(fees.get(0).of(tax)));
        }
    }

    public record Buy(String key, int cents) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    public static final class Order extends PRObject {
        List<InGenericField> lines = List.of();
    }

    @Encoded(InAnnotation.class)
    public record InGenericField(int cents) {}

    public static final class InAnnotation implements Codec<InGenericField> {
        @Override
        public void write(InGenericField line, DataOutput out) throws IOException {
            out.writeInt(line.cents());
        }

        @Override
        public InGenericField read(DataInput in) throws IOException {
            return new InGenericField(in.readInt());
        }
    }

    static final class Helper {
        static int price(int cents) {
            return HelpersHelper.round(cents);
        }
    }

    static final class HelpersHelper {
        static int round(int cents) {
            return cents / 5 * 5;
        }
    }

    public interface Fee {
        default int of(int cents) {
            return cents;
        }
    }

    public interface Tax extends Fee {}

    public static final class Provider implements Tax {}

    static final class InList implements Fee {}

    static final class Injected implements Fee {
        final Map<String, Fee> byCountry = new ConcurrentHashMap<>();
        Fee fee;
    }

    static final class InMutableField implements Fee {}

    static final class InConcurrentMap implements Fee {}

    static final class CapturedByHandler implements Fee {}

    static final class InLambda {
        static IntUnaryOperator create() {
            return cents -> cents + 1;
        }
    }

    static final class BehindProxy implements InvocationHandler {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return 0;
        }
    }

    public static final class InTransientField {}

    static final class Unused {}
}
