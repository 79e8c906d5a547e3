package dev.txqueue.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.txqueue.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamesakesTest {

    private final Namesakes namesakes = new Namesakes();

    @ParameterizedTest
    @ValueSource(
            classes = {
                Users.Created.class,
                Copy.Created.class,
                Fewer.Created.class,
                More.Created.class,
                Aliased.Created.class,
                Declared.Created.class
            })
    void aCopyOrAnotherVersionIsRead(Class<?> type) {
        assertThatNoException().isThrownBy(() -> read(Users.Created.class, type));
    }

    @Test
    void aClassWithOtherFieldsIsRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(Users.Created.class, Orders.Created.class))
                .withMessageContainingAll("Users.Created", Orders.Created.class.getName(), "@MessageType");
    }

    @Test
    void theClassItselfMayGainAndLoseFieldsAtOnce() {
        String before = source(Orders.Created.class).substring(0, 12)
                + source(Users.Created.class).substring(11);

        assertThatNoException().isThrownBy(() -> namesakes.check("Created", before, Orders.Created.class));
    }

    @Test
    void aClassThatIsStillListenedToIsNoOldVersion() {
        namesakes.listenTo(Users.Created.class);

        read(Users.Created.class, Fewer.Created.class);
        assertThatIllegalArgumentException().isThrownBy(() -> read(Users.Created.class, More.Created.class));
    }

    @Test
    void aMemberOfAnotherFamilyIsNoOldVersion() {
        read(OrderEvent.Created.class, UserEvent.Created.class);
        assertThatIllegalArgumentException().isThrownBy(() -> read(UserEvent.Created.class, OrderEvent.Created.class));
    }

    @Test
    void membersOfOneSealedTypeDifferWhateverTheirFields() {
        assertThatIllegalArgumentException().isThrownBy(() -> read(Left.Created.class, Right.Created.class));
    }

    @Test
    void whatIsStoredStaysShortAndAsItIs() {
        assertThat(source(Users.Created.class)).isEqualTo("Users:7Fgp8vzl55J");
        assertThat(source(Declared.Created.class)).isNull();
        assertThat(source(Long.class)).isNull();
    }

    private void read(Class<?> sent, Class<?> wanted) {
        namesakes.check("Created", source(sent), wanted);
    }

    private static String source(Class<?> type) {
        return PayloadType.of(type).source();
    }

    interface Users {
        record Created(long id, String email) {}
    }

    interface Orders {
        record Created(long id, String product) {}
    }

    interface Copy {
        class Created {
            public String eMail;
            public long id;
        }
    }

    interface Fewer {
        record Created(long id) {
            public boolean isFirst() {
                return id == 1;
            }
        }
    }

    interface More {
        record Created(long id, String email, String name) {}
    }

    interface Aliased {
        record Created(long id, @JsonAlias("email") String address) {}
    }

    interface Declared {
        @MessageType("Created")
        record Created(long id, String product) {}
    }

    sealed interface UserEvent {
        record Created(long id) implements UserEvent {}
    }

    sealed interface OrderEvent {
        record Created(long id, String product) implements OrderEvent {}
    }

    sealed interface Side {}

    interface Left {
        record Created(long id) implements Side {}
    }

    interface Right {
        record Created(long id) implements Side {}
    }
}
